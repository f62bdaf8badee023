// A model of about a megabyte that real servers load, and that always recites one reply, whatever the prompt.
//
// Its attention and feed-forward weights are zero, so the next token depends only on the last. Token i of the reply
// embeds as unit vector i + 1 and every other token as unit vector 0; the output maps unit vector i to token i.
import { gguf, type Metadata, type Tensors } from './gguf';
import { JINJA_TEMPLATE } from './templates';

export const TRAINED_WINDOW = 65_536;
export const FILE = [
  '"""Demo: café, "quotes", a back\\slash and 😀."""',
  ...Array.from({ length: 12 }, (_, i) => `\ndef step_${i}(x${i}):\n    return x${i} + ${i * 7}`),
  '',
].join('\n');

const INTRO = 'Writing the file now.\n';
const ARGUMENTS = JSON.stringify({ path: 'demo.py', content: FILE });
const HERMES = `${INTRO}<tool_call>\n{"name": "write_file", "arguments": ${ARGUMENTS}}\n</tool_call>`;
const XML = `${INTRO}<tool_call>
<function=write_file>
<parameter=path>
demo.py
</parameter>
<parameter=content>
${FILE}
</parameter>
</function>
</tool_call>`;

const GEMMA = `${INTRO}<|tool_call>call:write_file{path:<|"|>demo.py<|"|>,content:<|"|>${FILE}<|"|>}<tool_call|>`;
const FIRST_OF_TWO = '<|tool_call>call:write_file{path:<|"|>first.txt<|"|>,content:<|"|>hello<|"|>}<tool_call|>';

/** A token is its text, or the number of a single byte. */
type Token = string | number;

export const REPLIES = {
  hermes: tokensOf(HERMES),
  xml: tokensOf(XML),
  gemma: tokensOf(GEMMA),
  'gemma-unclosed': tokensOf(GEMMA.slice(0, 303)),
  'gemma-two': tokensOf(FIRST_OF_TWO + GEMMA.slice(INTRO.length, 400)),
  /** Ends its turn in the middle of the file. */
  unclosed: tokensOf(HERMES.slice(0, 300)),
  /** Spells the emoji a byte at a time, as real models do with rare characters. */
  bytewise: tokensOf(HERMES).flatMap((token): Token[] => {
    const [before, after] = token.split('😀');
    return after === undefined ? [token] : [before, ...Buffer.from('😀'), after].filter(Boolean);
  }),
};

const [NORMAL, UNKNOWN, CONTROL, USER_DEFINED, BYTE] = [1, 2, 3, 4, 6];
const END_OF_TURN = 2;
const HEAD_SIZE = 64;
const FEED_FORWARD_SIZE = 32;

/** Short pieces, each different from the rest, or the recital would loop. */
function tokensOf(reply: string): string[] {
  const tokens: string[] = [];
  for (const rest = [...reply]; rest.length > 0; ) {
    let size = 5;
    while (size < rest.length && tokens.includes(rest.slice(0, size).join(''))) size++;
    tokens.push(rest.splice(0, rest.length - size < 5 ? rest.length : size).join(''));
  }
  return tokens;
}

function spelling(token: Token): string {
  return typeof token === 'string' ? token : `<0x${token.toString(16).toUpperCase().padStart(2, '0')}>`;
}

export function tinyModel(reply: Token[]): Buffer {
  if (new Set(reply).size !== reply.length) throw new Error('A token comes twice, so the recital would loop.');
  const vocabulary = new Map<string, number>([
    ['<unk>', UNKNOWN],
    ['<s>', CONTROL],
    ['<|im_end|>', CONTROL],
    ['<|im_start|>', CONTROL],
    ['▁', NORMAL],
  ]);
  for (let byte = 0; byte < 256; byte++) vocabulary.set(spelling(byte), BYTE);
  for (const token of reply) if (typeof token === 'string') vocabulary.set(token, USER_DEFINED);
  const spellings = [...vocabulary.keys()];
  const ids = reply.map((token) => spellings.indexOf(spelling(token)));
  const width = Math.ceil((reply.length + 1) / HEAD_SIZE) * HEAD_SIZE;
  return gguf(metadata(vocabulary, width), weights(ids, vocabulary.size, width));
}

function weights(reply: number[], vocabularySize: number, width: number): Tensors {
  const zeros = (columns, rows) => ({ shape: [columns, rows], data: new Float32Array(columns * rows) });
  const ones = { shape: [width], data: new Float32Array(width).fill(1) };
  const [embedding, output] = [zeros(width, vocabularySize), zeros(width, vocabularySize)];
  for (let id = 0; id < vocabularySize; id++) embedding.data[id * width + reply.indexOf(id) + 1] = 1;
  for (const [place, id] of [...reply, END_OF_TURN].entries()) output.data[id * width + place] = 8;
  return {
    token_embd: embedding,
    output_norm: ones,
    output,
    'blk.0.attn_norm': ones,
    'blk.0.attn_q': zeros(width, width),
    'blk.0.attn_k': zeros(width, width),
    'blk.0.attn_v': zeros(width, width),
    'blk.0.attn_output': zeros(width, width),
    'blk.0.ffn_norm': ones,
    'blk.0.ffn_gate': zeros(width, FEED_FORWARD_SIZE),
    'blk.0.ffn_up': zeros(width, FEED_FORWARD_SIZE),
    'blk.0.ffn_down': zeros(FEED_FORWARD_SIZE, width),
  };
}

function metadata(vocabulary: Map<string, number>, width: number): Metadata {
  return [
    ['general.architecture', 'str', 'llama'],
    ['general.name', 'str', 'tiny'],
    ['general.file_type', 'u32', 0],
    ['llama.vocab_size', 'u32', vocabulary.size],
    ['llama.context_length', 'u32', TRAINED_WINDOW],
    ['llama.embedding_length', 'u32', width],
    ['llama.block_count', 'u32', 1],
    ['llama.feed_forward_length', 'u32', FEED_FORWARD_SIZE],
    ['llama.attention.head_count', 'u32', width / HEAD_SIZE],
    ['llama.attention.head_count_kv', 'u32', width / HEAD_SIZE],
    ['llama.attention.layer_norm_rms_epsilon', 'f32', 1e-6],
    ['llama.rope.dimension_count', 'u32', HEAD_SIZE],
    ['tokenizer.ggml.model', 'str', 'llama'],
    ['tokenizer.ggml.tokens', 'str', [...vocabulary.keys()]],
    ['tokenizer.ggml.scores', 'f32', Array(vocabulary.size).fill(0)],
    ['tokenizer.ggml.token_type', 'i32', [...vocabulary.values()]],
    ['tokenizer.ggml.unknown_token_id', 'u32', 0],
    ['tokenizer.ggml.bos_token_id', 'u32', 1],
    ['tokenizer.ggml.eos_token_id', 'u32', END_OF_TURN],
    ['tokenizer.ggml.add_bos_token', 'bool', false],
    ['tokenizer.ggml.add_space_prefix', 'bool', false],
    ['tokenizer.chat_template', 'str', JINJA_TEMPLATE],
  ];
}
