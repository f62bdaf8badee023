// What a model may turn out to lack, whatever its protocol: how a request does without, and what the user is told.

import { withToolsInPrompt } from '../dialects/toolsInPrompt';
import type { KnownModel } from '../limits/catalogue/catalogue';
import * as wordings from '../net/errorWordings';
import type { Message, ModelConfig, ModelRequest } from '../types';
import { nearestEffort } from './effort';
import { type Lesson, lessonsFor } from './lessons';

const IMAGES_LEFT_OUT = '[An image was attached, which this model cannot see. Tell the user so.]';

export interface Abilities {
  takesTools: boolean;
  takesImages: boolean;
  takesEffort: boolean;
  takesTemperature: boolean;
  reasonsWithTools: boolean;
}

export function usualAbilities(known: KnownModel | undefined): Abilities {
  return {
    takesTools: true,
    takesImages: known?.images ?? true,
    takesEffort: known?.efforts.length !== 0,
    takesTemperature: true,
    reasonsWithTools: true,
  };
}

/** Only what a request holds can be what the server refused. */
export function abilityLessons(abilities: Abilities, request: ModelRequest, config: ModelConfig): Lesson[] {
  const when = (held: unknown, complaint: RegExp, change: Partial<Abilities>): Lesson[] =>
    held ? lessonsFor(abilities, [[complaint, change]]) : [];
  return [
    ...when(request.tools.length, wordings.NO_TOOLS_WITH_REASONING, { reasonsWithTools: false }),
    ...when(request.tools.length, wordings.NO_TOOLS, { takesTools: false }),
    ...when(hasImages(request), wordings.NO_IMAGES, { takesImages: false }),
    ...when(config.temperature !== undefined, /temperature/i, { takesTemperature: false }),
    ...when(config.effort, wordings.NO_EFFORT, { takesEffort: false }),
  ];
}

/** The request with the user's options, less what the model cannot take. */
export function withinAbilities(
  request: ModelRequest,
  abilities: Abilities,
  { effort, temperature }: ModelConfig,
  known: KnownModel | undefined,
): ModelRequest {
  const level = effort && known ? nearestEffort(effort, known.efforts) : effort;
  const taken = abilities.takesEffort ? level : undefined;
  const fitted = {
    ...request,
    messages: abilities.takesImages ? request.messages : request.messages.map(withoutImages),
    effort: abilities.reasonsWithTools ? taken : 'none',
    temperature: abilities.takesTemperature ? temperature : undefined,
  };
  return abilities.takesTools ? fitted : withToolsInPrompt(fitted);
}

/** One sentence for each thing that this request had to do without. */
export function givenUp(
  request: ModelRequest,
  abilities: Abilities,
  { model, effort, temperature }: ModelConfig,
): string[] {
  return [
    !abilities.takesTools &&
      `The server does not take tools for ${model}, so they are described in the prompt and called in text.`,
    !abilities.takesImages && hasImages(request) && `${model} does not take images, so they are left out.`,
    !abilities.takesEffort && effort && `${model} does not take this reasoning effort, so it is not sent.`,
    !abilities.takesTemperature &&
      temperature !== undefined &&
      `${model} does not take a temperature, so it is not sent.`,
    !abilities.reasonsWithTools && `This server takes tools for ${model} only without reasoning, so that is off.`,
  ].filter((sentence) => typeof sentence === 'string');
}

function hasImages({ messages }: ModelRequest): boolean {
  return messages.some((message) => message.role === 'user' && message.images?.length);
}

function withoutImages(message: Message): Message {
  if (message.role !== 'user' || !message.images?.length) return message;
  return { role: 'user', text: `${message.text}\n\n${IMAGES_LEFT_OUT}`.trimStart() };
}
