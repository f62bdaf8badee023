import type { Effort } from '../../../session/choices';
import { type Fields, fieldsOf, listOf } from '../../json';
import type { KnownModel } from '../../limits/catalogue/catalogue';
import type { AnsweredCall, AssistantMessage, Message, ModelRequest, ToolSpec } from '../../types';
import { effortConfig, thinkingConfig, usualThinkingMode } from '../anthropic/request';
import { nearestEffort } from '../effort';

const CACHE_POINT = { cachePoint: { type: 'default' } };
/** Without it Claude holds a file's content back until it is finished, and a cut loses all of it. */
const STREAMED_ARGUMENTS = { anthropic_beta: ['fine-grained-tool-streaming-2025-05-14'] };
const NOVA_EFFORTS: Effort[] = ['low', 'medium', 'high'];
const CLAUDE_WITHOUT_CACHE = /claude-(?:v\d|instant|3-(?!7|5-haiku))/;

interface Turn {
  role: 'user' | 'assistant';
  content: Fields[];
}

/** What differs between Bedrock's models. One whose id tells nothing gets the request that all of them accept. */
interface Traits {
  claude: boolean;
  nova: boolean;
  caches: boolean;
}

export function requestBody(model: string, request: ModelRequest, known?: KnownModel): Fields {
  const { system, messages, tools, maxOutputTokens, temperature } = request;
  const traits = traitsOf(model);
  const hasTools = tools.length > 0;
  const turns = alternate(
    messages.flatMap((message) => {
      if (message.role === 'user') return [userTurn(message)];
      return hasTools ? replyTurns(message, traits) : plainTurns(message);
    }),
    traits,
  );
  const cachePoint = traits.caches ? [CACHE_POINT] : [];
  turns.at(-1)?.content.push(...cachePoint);
  return {
    system: system ? [{ text: system }, ...cachePoint] : undefined,
    messages: turns,
    toolConfig: hasTools ? { tools: tools.map((tool) => toolOf(tool, traits)) } : undefined,
    inferenceConfig: refusesLimits(model, request) ? undefined : { maxTokens: maxOutputTokens, temperature },
    additionalModelRequestFields: traits.claude ? claudeFields(request, known) : effortFields(model, request),
  };
}

/** At its highest effort, Nova takes neither an output limit nor a temperature. */
export function refusesLimits(model: string, { effort }: ModelRequest): boolean {
  return traitsOf(model).nova && effort !== undefined && nearestEffort(effort, NOVA_EFFORTS) === 'high';
}

function claudeFields(request: ModelRequest, known: KnownModel | undefined): Fields | undefined {
  const thinking = thinkingConfig(usualThinkingMode(known, request), request, (signed) =>
    Boolean(layoutOf(signed)[0]?.reasoningContent),
  );
  const streamed = request.tools.length > 0 ? STREAMED_ARGUMENTS : undefined;
  return thinking ? { ...streamed, thinking, output_config: effortConfig(thinking, request) } : streamed;
}

/** Each maker has its own field, and Converse passes it on unread. */
function effortFields(model: string, { effort }: ModelRequest): Fields | undefined {
  if (!effort) return undefined;
  if (traitsOf(model).nova) {
    const maxReasoningEffort = nearestEffort(effort, NOVA_EFFORTS);
    return effort === 'none' ? undefined : { reasoningConfig: { type: 'enabled', maxReasoningEffort } };
  }
  return /gpt-\d/.test(model) ? { reasoning: { effort } } : { reasoning_effort: effort };
}

function traitsOf(model: string): Traits {
  const claude = model.includes('claude');
  return { claude, nova: model.includes('nova'), caches: claude && !CLAUDE_WITHOUT_CACHE.test(model) };
}

function toolOf({ name, description, parameters: { $schema, ...schema } }: ToolSpec, { nova }: Traits): Fields {
  // Nova takes no other keywords at the top of a schema.
  const json = { type: 'object', ...(nova ? { properties: schema.properties, required: schema.required } : schema) };
  return { toolSpec: { name, description: description || undefined, inputSchema: { json } } };
}

function userTurn({ text, images = [] }: Extract<Message, { role: 'user' }>): Turn {
  const pictures = images.map(({ mediaType, data }) => ({
    image: { format: mediaType.replace('image/', ''), source: { bytes: data } },
  }));
  return { role: 'user', content: [...pictures, ...textBlocks(text)] };
}

function replyTurns({ text, calls, signed }: AssistantMessage, traits: Traits): Turn[] {
  const uses = calls.map(({ id, name, args }) => ({ toolUse: { toolUseId: id, name, input: JSON.parse(args) } }));
  return [
    { role: 'assistant', content: signedContent(signed, uses) ?? [...textBlocks(text), ...uses] },
    { role: 'user', content: calls.map((call) => resultOf(call, traits)) },
  ];
}

/** The reply's blocks in the order they came, if `signed` is this adapter's and has a place for each call. */
function signedContent(signed: unknown, uses: Fields[]): Fields[] | undefined {
  const layout = layoutOf(signed);
  if (layout.length === 0 || layout.filter((place) => 'call' in place).length !== uses.length) return undefined;
  return layout.map((place) => uses[Number(place.call)] ?? place);
}

function layoutOf(signed: unknown): Fields[] {
  return listOf(fieldsOf(signed).converse).map(fieldsOf);
}

function resultOf({ id, result, failed }: AnsweredCall, { claude, nova }: Traits): Fields {
  const status = failed && (claude || nova) ? 'error' : undefined;
  return { toolResult: { toolUseId: id, content: [{ text: result.trim() ? result : 'No output.' }], status } };
}

/** Bedrock refuses calls and results in a request that offers no tools. */
function plainTurns({ text, calls }: AssistantMessage): Turn[] {
  return [
    { role: 'assistant', content: textBlocks(text, ...calls.map(({ name, args }) => `Called ${name} with ${args}`)) },
    { role: 'user', content: textBlocks(...calls.map(({ name, result }) => `Result of ${name}:\n${result}`)) },
  ];
}

/** Bedrock refuses a blank block. */
function textBlocks(...texts: string[]): Fields[] {
  return texts.filter((text) => text.trim()).map((text) => ({ text }));
}

/** Roles must alternate. Claude takes the user's words in one turn with results; Llama and Mistral do not. */
function alternate(given: Turn[], { claude }: Traits): Turn[] {
  const turns: Turn[] = [];
  for (const turn of given.filter(({ content }) => content.length > 0)) {
    const last = turns.at(-1);
    if (last?.role !== turn.role) turns.push(turn);
    else if (claude || !last.content.some((block) => block.toolResult)) last.content.push(...turn.content);
    else turns.push({ role: 'assistant', content: [{ text: 'I have read the results.' }] }, turn);
  }
  return turns;
}
