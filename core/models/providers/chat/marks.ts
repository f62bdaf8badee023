import { fieldsOf } from '../../json';

/** What is kept of a reply so that it can go back as the server gave it. */
export interface Marks {
  /** Where the reasoning came, unless in `reasoningDetails`. `chunks` are Mistral's parts of the content. */
  reasoningIn?: 'reasoning_content' | 'reasoning' | 'chunks';
  /** Version 0.1's word for reasoning in `reasoning_content`. */
  reasoningContent?: boolean;
  reasoningDetails?: unknown[];
  /** `extra` is the call's `extra_content`, which holds Gemini's signature. */
  calls?: { id?: string; extra?: unknown }[];
}

export function marksOf(signed: unknown): Marks {
  return fieldsOf(signed);
}
