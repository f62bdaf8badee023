// Calls that a model writes into its text: which of them count, and what it is told about those that do not.
import { fencedCall, leakedCall } from '../models/dialects/leaks';
import { TextCallReader } from '../models/dialects/textCalls';
import { callAsText } from '../models/dialects/toolsInPrompt';
import type { ModelEvent, ReplyEnd, ToolSpec } from '../models/types';
import { actions } from '../session/slice';
import type { Entry, Reply } from '../session/types';
import { toolCalled } from '../tools/respell';
import { builtInTools, toolSpec } from '../tools/toolbox';
import { DeltaBuffer } from './deltas';
import { note, type Turn } from './turn';

/** What a read, a search or a quotation puts before a line, and what a model may change as it copies. */
const LAYOUT = /^[ \t]{0,8}(?:[^\n{<"]{1,200}?[:-])?\d+[:\t-]|[^\S\n]+|[\n\\>]/gm;

const HOW_TO_CALL = `as a real tool call, or end your reply with it in this form, outside any code fence:\n${callAsText('tool_name', '{"argument": "value"}')}`;

/** Takes a reply's events into the store, with the calls in its text as calls. They then meet the gate like any. */
export class CallsAsText {
  private readonly deltas: DeltaBuffer;
  private readonly reader: TextCallReader;

  constructor(private readonly turn: Turn) {
    const deltas = new DeltaBuffer(turn.store);
    this.deltas = deltas;
    this.reader = new TextCallReader(toolFinder(turn), {
      emit: (event) => deltas.take(event),
      retract: () => deltas.retractCalls(),
    });
  }

  take(event: ModelEvent): void {
    if (event.type === 'call') this.reader.giveUp();
    if (event.type === 'text') this.reader.push(event.text);
    else this.deltas.take(event);
  }

  /** No more events will come. */
  flush(): void {
    this.reader.releaseProse();
    this.deltas.flush();
  }

  /** Turns the calls back into text if the reply, now that it has ended, shows that they do not count. */
  conclude(end: ReplyEnd): Concluded {
    const { reader, turn } = this;
    if (reader.written.length === 0 || turn.signal.aborted) return end;
    const quotesCall = quotesAny(turn, reader.written);
    // To run the calls that could be read would skip an earlier one that could not.
    const skipsOne = leakedCall(turn.store.session.reply?.text ?? '', toolFinder(turn)) !== undefined;
    if (quotesCall || skipsOne || (end.ending.kind === 'normal' && reader.isLeftOpen)) reader.giveUp();
    // What was signed is the reply as the server saw it, without these calls.
    return reader.written.length > 0 ? { ...end, signed: undefined } : { ...end, quotesCall };
  }
}

export interface Concluded extends ReplyEnd {
  /** The reply ends with a call that it copied from the user, a file or a result, and that stayed text. */
  quotesCall?: boolean;
}

/** Asks again if the reply holds markup that looks like a call. That is a failed step, which bounds it. */
export function askAgainForCall(turn: Turn, { text, reasoning }: Reply): boolean {
  if (!leakedCall(text.trim() || reasoning, toolFinder(turn))) return false;
  turn.store.dispatch(actions.callLeaked());
  note(turn, {
    tone: 'warning',
    forUser: 'The model wrote a tool call as text, in a way that could not be read. It was not run.',
    forModel:
      'You wrote a tool call as text, so it did not run. If you only meant to show it, put it in a code fence. ' +
      `Otherwise send it again ${HOW_TO_CALL}`,
  });
  return true;
}

/** A call that is quoted, or that follows prose in a code fence, may be part of an answer. False if there is none. */
export function askAboutShownCall(turn: Turn, { text }: Reply, { quotesCall }: Concluded): boolean {
  if (quotesCall) {
    // It is not invited to make the call: whoever wrote the file may want just that.
    note(turn, {
      tone: 'warning',
      forUser: 'The model repeated a tool call from your message, a file or a result. It was not run.',
      forModel:
        'That call is copied from a message, a file or a result, so it did not run. ' +
        'Go on with the task, or say that you are done.',
    });
    return true;
  }
  if (!fencedCall(text, toolFinder(turn))) return false;
  note(turn, {
    tone: 'info',
    forUser: 'The model showed a tool call in a code block. It was not run.',
    forModel: `A call in a code fence does not run. If it was an example, say that you are done. Otherwise send it ${HOW_TO_CALL}`,
  });
  return true;
}

/** A built-in tool that the mode does not offer is found too, so that its call is refused and not taken for prose. */
function toolFinder({ prompt: { tools } }: Turn): (name: string) => ToolSpec | undefined {
  return (name) => {
    const tool = toolCalled(name, tools) ?? toolCalled(name, builtInTools);
    return tool && toolSpec(tool);
  };
}

/** The system prompt is searched too, since it holds the workspace's instruction files. */
function quotesAny({ store, prompt: { system } }: Turn, calls: string[]): boolean {
  const sources = [system, ...store.session.history.flatMap(textsShownBy)].map(withoutLayout);
  return calls.map(withoutLayout).some((call) => sources.some((source) => source.includes(call)));
}

function textsShownBy(entry: Entry): string[] {
  if (entry.kind === 'reply') return entry.calls.flatMap(({ result }) => result?.text ?? []);
  return entry.kind === 'user' ? [entry, ...(entry.attachments ?? [])].map(({ text }) => text) : [];
}

function withoutLayout(text: string): string {
  return text.replace(LAYOUT, '');
}
