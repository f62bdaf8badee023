// Turns granite-4.0-350m, as Hugging Face has it, into GGUF. All of its layers are plain attention, so it fits
// llama.cpp's "granite" architecture.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gguf, type Metadata, type Tensors } from '../servers/gguf';

export const SOURCE_FILES = ['config.json', 'tokenizer.json', 'chat_template.jinja', 'model.safetensors'];

const [NORMAL, CONTROL, USER_DEFINED] = [1, 3, 4];

/** Rows of bfloat16. A vector is one row. */
type Rows = Uint16Array[];

export function graniteAsGguf(folder: string): Buffer {
  const [config, tokenizer, template, weights] = SOURCE_FILES.map((name) => readFileSync(join(folder, name)));
  const sizes = JSON.parse(config.toString());
  const metadata = [...architecture(sizes), ...vocabulary(JSON.parse(tokenizer.toString()), sizes)];
  metadata.push(['tokenizer.chat_template', 'str', template.toString()]);
  return gguf(metadata, tensors(safetensors(weights), sizes));
}

function architecture(config): Metadata {
  return [
    ['general.architecture', 'str', 'granite'],
    ['granite.vocab_size', 'u32', config.vocab_size],
    ['granite.context_length', 'u32', config.max_position_embeddings],
    ['granite.embedding_length', 'u32', config.hidden_size],
    ['granite.block_count', 'u32', config.num_hidden_layers],
    ['granite.feed_forward_length', 'u32', config.shared_intermediate_size],
    ['granite.attention.head_count', 'u32', config.num_attention_heads],
    ['granite.attention.head_count_kv', 'u32', config.num_key_value_heads],
    ['granite.attention.layer_norm_rms_epsilon', 'f32', config.rms_norm_eps],
    ['granite.attention.scale', 'f32', config.attention_multiplier],
    ['granite.rope.dimension_count', 'u32', config.hidden_size / config.num_attention_heads],
    ['granite.rope.freq_base', 'f32', config.rope_theta],
    ['granite.embedding_scale', 'f32', config.embedding_multiplier],
    ['granite.residual_scale', 'f32', config.residual_multiplier],
    ['granite.logit_scale', 'f32', config.logits_scaling],
  ];
}

function vocabulary({ model, added_tokens }, config): Metadata {
  const tokens: string[] = [];
  const types = Array(config.vocab_size).fill(NORMAL);
  for (const [text, id] of Object.entries<number>(model.vocab)) tokens[id] = text;
  for (const { id, content, special } of added_tokens) {
    tokens[id] = content;
    types[id] = special ? CONTROL : USER_DEFINED;
  }
  return [
    ['tokenizer.ggml.model', 'str', 'gpt2'],
    ['tokenizer.ggml.pre', 'str', 'dbrx'],
    ['tokenizer.ggml.tokens', 'str', tokens],
    ['tokenizer.ggml.token_type', 'i32', types],
    ['tokenizer.ggml.merges', 'str', model.merges.map((pair) => [pair].flat().join(' '))],
    ['tokenizer.ggml.bos_token_id', 'u32', config.bos_token_id],
    ['tokenizer.ggml.eos_token_id', 'u32', config.eos_token_id],
    ['tokenizer.ggml.padding_token_id', 'u32', config.pad_token_id],
    ['tokenizer.ggml.add_bos_token', 'bool', false],
  ];
}

/** The format is the length of a JSON index, that index, and then the data. */
function safetensors(file: Buffer): (name: string) => Rows {
  const dataAt = 8 + Number(file.readBigUInt64LE());
  const index = JSON.parse(file.toString('utf8', 8, dataAt));
  return (name) => {
    const entry = index[`model.${name}.weight`];
    if (entry?.dtype !== 'BF16') throw new Error(`The weights have no ${name} in bfloat16.`);
    const [from, to] = entry.data_offsets;
    const values = new Uint16Array(file.buffer, file.byteOffset + dataAt + from, (to - from) / 2);
    const width = entry.shape.at(-1);
    return Array.from({ length: values.length / width }, (_, row) => values.subarray(row * width, (row + 1) * width));
  };
}

function tensors(read: (name: string) => Rows, config): Tensors {
  const headSize = config.hidden_size / config.num_attention_heads;
  const all: Tensors = { token_embd: matrix(read('embed_tokens')), output_norm: vector(read('norm')) };
  for (let layer = 0; layer < config.num_hidden_layers; layer++) {
    const part = (name: string) => read(`layers.${layer}.${name}`);
    const gateAndUp = part('shared_mlp.input_linear');
    const block = {
      attn_norm: vector(part('input_layernorm')),
      attn_q: matrix(interleaved(part('self_attn.q_proj'), headSize)),
      attn_k: matrix(interleaved(part('self_attn.k_proj'), headSize)),
      attn_v: matrix(part('self_attn.v_proj')),
      attn_output: matrix(part('self_attn.o_proj')),
      ffn_norm: vector(part('post_attention_layernorm')),
      ffn_gate: matrix(gateAndUp.slice(0, gateAndUp.length / 2)),
      ffn_up: matrix(gateAndUp.slice(gateAndUp.length / 2)),
      ffn_down: matrix(part('shared_mlp.output_linear')),
    };
    for (const [name, tensor] of Object.entries(block)) all[`blk.${layer}.${name}`] = tensor;
  }
  return all;
}

/** The original rotates the two halves of a head against each other, and llama.cpp rotates neighbours. */
function interleaved(rows: Rows, headSize: number): Rows {
  return rows.map((_, row) => {
    const inHead = row % headSize;
    return rows[row - inHead + Math.floor(inHead / 2) + (inHead % 2) * (headSize / 2)];
  });
}

function matrix(rows: Rows): Tensors[string] {
  const width = rows[0].length;
  const data = new Uint16Array(rows.length * width);
  for (const [index, row] of rows.entries()) data.set(row, index * width);
  return { shape: [width, rows.length], data };
}

/** llama.cpp wants these in float32, of which a bfloat16 is the upper half. */
function vector([row]: Rows): Tensors[string] {
  return { shape: [row.length], data: new Float32Array(Uint32Array.from(row, (half) => half << 16).buffer) };
}
