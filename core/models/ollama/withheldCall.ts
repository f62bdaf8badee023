// Ollama shows a call only once it is finished, and drops one that is cut. Its `logprobs` still name each token.
import { Scanner } from '../../salvage/scanner';
import type { IncomingCall, IncomingReply } from '../incomingReply';
import { type Fields, textOf } from '../json';
import { findHead, MAX_OPENING_LENGTH } from '../markup/openings';
import { XmlArguments } from '../markup/xmlArguments';
import type { ToolSpec } from '../types';

/** Only tags come before a call's opening. One that is further in is text, inside markup that we do not know. */
const MAX_LEAD = 48;
/** What Ollama puts for each token of a character that spans several. The real bytes are gone. */
const LOST_CHARACTER = '\uFFFD';

/**
 * Follows one call in the model's own markup, Hermes JSON or XML, and shows it as it grows. It never passes on the
 * brace that closes the arguments: they cannot parse, so however the reply ends they cannot run.
 */
export class WithheldCall {
  call: IncomingCall | undefined;

  private lead = '';
  private xml: XmlArguments | undefined;
  private readonly scanner = new Scanner();
  /** Nothing more is certain, so the preview stays an exact prefix by not growing. */
  private lostTrack = false;

  constructor(
    private readonly reply: IncomingReply,
    private readonly tools: ToolSpec[],
  ) {}

  /** The model was still writing the arguments. */
  get isOpen(): boolean {
    return this.call !== undefined && !this.xml?.ended && !this.scanner.complete && this.scanner.error === undefined;
  }

  /** `shown` is the prose that came with these tokens. Markup that is quoted in prose is no call. */
  follow(tokens: Fields[], shown: string): void {
    const text = tokens.map(({ token }) => textOf(token)).join('');
    if (this.call) this.extend(this.call, text);
    else if (shown) this.lead = text.slice(text.includes(shown) ? text.indexOf(shown) + shown.length : 0);
    else if (this.lead.length < MAX_OPENING_LENGTH) this.findOpening(text);
  }

  private findOpening(text: string): void {
    this.lead += text;
    const head = findHead(this.lead);
    if (!head || head.start > MAX_LEAD) return;
    const tool = this.tools.find(({ name }) => name === head.name);
    if (!tool) return;
    this.call = this.reply.startCall(tool.name);
    if (head.isXml) {
      this.xml = new XmlArguments(tool);
      this.show(this.call, '{');
    }
    this.extend(this.call, this.lead.slice(head.end));
  }

  private extend(call: IncomingCall, markup: string): void {
    if (this.lostTrack) return;
    const [certain = ''] = markup.split(LOST_CHARACTER, 1);
    this.lostTrack = certain !== markup;
    this.show(call, this.xml ? this.xml.toJson(certain) : certain);
  }

  private show(call: IncomingCall, json: string): void {
    for (const part of json.split(/(\})/)) {
      this.scanner.push(part);
      if (this.scanner.complete || this.scanner.error !== undefined) return;
      this.reply.addArgs(call, part);
    }
  }
}
