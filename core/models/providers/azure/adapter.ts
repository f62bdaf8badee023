// Azure OpenAI has two protocols. GPT-5.6 and later take tools only through Responses, and other makers' models only
// through Chat Completions.

import type { KnownModel } from '../../limits/catalogue/catalogue';
import type { ModelAccess } from '../../types';
import type { Adapter } from '../adapter';
import { createAdapter as chatAdapter } from '../chat/adapter';
import { lessonsFor } from '../lessons';
import { createAdapter as responsesAdapter } from '../responses/adapter';
import { USUAL_DIALECT } from '../responses/request';

export function createAdapter(connection: ModelAccess, known?: KnownModel): Adapter {
  const { baseUrl = '', model, baseModel = model } = connection.config;
  const chat = chatAdapter(connection);
  // The address of a single deployment has no route for Responses.
  if (baseUrl.includes('/deployments/')) return chat;
  // The two share one dialect, since that is what is remembered from turn to turn.
  const dialect = Object.assign(chat.dialect ?? {}, USUAL_DIALECT, { usesResponses: /^gpt-[5-9]/i.test(baseModel) });
  const responses = responsesAdapter(connection, known, dialect);
  return {
    ...chat,
    dialect,
    lessons: [
      ...lessonsFor(dialect, [[/\/responses\b|responses api/i, { usesResponses: true }]]),
      ...(chat.lessons ?? []),
      ...(responses.lessons ?? []),
    ],
    send: (...attempt) => (dialect.usesResponses ? responses : chat).send(...attempt),
  };
}
