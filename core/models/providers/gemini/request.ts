import type { Content, FunctionDeclaration, Part } from '@google/genai';
import { type Fields, fieldsOf, listOf, textOf } from '../../json';
import type { AnsweredCall, Message, ModelRequest, ToolSpec } from '../../types';
import { nearestEffort, thinkingBudget } from '../effort';

/** Google's documented stand-in for the signature of a call that Gemini did not make. */
export const NO_SIGNATURE = 'skip_thought_signature_validator';

interface Thinking {
  includeThoughts: boolean;
  /** The model takes a number of tokens, not a level. */
  budget?: boolean;
}

export function requestBody(request: ModelRequest, thinking: Thinking): Fields {
  const { system, messages, tools, maxOutputTokens, temperature } = request;
  return {
    systemInstruction: system ? { parts: [{ text: system }] } : undefined,
    contents: messages.flatMap(contentsOf),
    tools: tools.length > 0 ? [{ functionDeclarations: tools.map(declarationOf) }] : undefined,
    generationConfig: { maxOutputTokens, temperature, thinkingConfig: thinkingConfig(request, thinking) },
  };
}

function thinkingConfig({ effort }: ModelRequest, { includeThoughts, budget }: Thinking): Fields | undefined {
  const shown = includeThoughts ? { includeThoughts } : undefined;
  if (!effort) return shown;
  if (budget) return { ...shown, thinkingBudget: thinkingBudget(effort) };
  return { ...shown, thinkingLevel: nearestEffort(effort, ['minimal', 'low', 'medium', 'high'])?.toUpperCase() };
}

/** The `parameters` field takes only a subset of OpenAPI, and rejects such keywords as `additionalProperties`. */
function declarationOf({ name, description, parameters: { $schema, ...schema } }: ToolSpec): FunctionDeclaration {
  return { name, description, parametersJsonSchema: { type: 'object', ...schema } };
}

function contentsOf(message: Message): Content[] {
  if (message.role === 'user') {
    const images = (message.images ?? []).map(({ mediaType, data }) => ({ inlineData: { mimeType: mediaType, data } }));
    return [{ role: 'user', parts: [...images, ...(message.text ? [{ text: message.text }] : [])] }];
  }
  const { text, calls } = message;
  const signed = fieldsOf(fieldsOf(message.signed).gemini);
  const marks = listOf(signed.calls).map(fieldsOf);
  const proseSignature = textOf(signed.prose) || undefined;
  const idOf = (index: number): string | undefined => textOf(marks[index]?.id) || undefined;
  // Gemini signs only the first of parallel calls, and refuses a history in which that one is unsigned.
  const parts: Part[] = calls.map(({ name, args }, index) => ({
    functionCall: { id: idOf(index), name, args: JSON.parse(args) },
    thoughtSignature: textOf(marks[index]?.signature) || (index === 0 ? NO_SIGNATURE : undefined),
  }));
  const prose = text || proseSignature ? [{ text, thoughtSignature: proseSignature }] : [];
  const reply = { role: 'model', parts: [...listOf(signed.thoughts), ...prose, ...parts] as Part[] };
  if (calls.length === 0) return [reply];
  return [reply, { role: 'user', parts: calls.map((call, index) => resultOf(call, idOf(index))) }];
}

function resultOf({ name, result, failed }: AnsweredCall, id: string | undefined): Part {
  return { functionResponse: { id, name, response: failed ? { error: result } : { output: result } } };
}
