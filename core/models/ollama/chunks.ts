import { leftOpen } from '../ending';
import type { Finish, IncomingReply } from '../incomingReply';
import { type Fields, fieldsOf, firstCount, listOf, textOf } from '../json';
import { streamFailure } from '../serverErrors';
import { ThinkTags } from '../thinkTags';
import type { ToolSpec } from '../types';
import { WithheldCall } from './withheldCall';

const DONE_REASONS: Record<string, Finish> = { stop: 'stop', length: 'length' };
/** Ollama says `stop` even when the model ends its turn in the middle of a call. `calls` makes that a cut. */
const DONE_REASONS_MID_CALL: Record<string, Finish> = { ...DONE_REASONS, stop: 'calls' };

/** Reads the lines of one reply. */
export class ChunkReader {
  private readonly content: ThinkTags;
  private withheld: WithheldCall;
  /** Lines that told of a token and showed nothing. */
  private silentLines = 0;

  constructor(
    private readonly url: URL,
    private readonly reply: IncomingReply,
    private readonly tools: ToolSpec[],
  ) {
    reply.holdsCallsBack = true;
    this.content = new ThinkTags((type, text) => reply.addProse(type, text));
    this.withheld = new WithheldCall(reply, tools);
  }

  /** Returns true after the last line. */
  read(line: Fields): boolean {
    if (line.error) throw streamFailure(this.url, line);
    const message = fieldsOf(line.message);
    const [thinking, content] = [textOf(message.thinking), textOf(message.content)];
    this.reply.addProse('reasoning', thinking);
    if (content) this.content.push(content);
    this.readTokens(line.logprobs, content || thinking);
    const isLastLine = line.done === true;
    const calls = listOf(message.tool_calls).map((call) => fieldsOf(fieldsOf(call).function));
    for (const call of calls) this.readCall(call, isLastLine && call === calls.at(-1));
    if (isLastLine) this.finish(line);
    return isLastLine;
  }

  flush(): void {
    this.content.flush();
  }

  /** Ends the reply as cut inside a call that was never shown. */
  loseCall(): void {
    this.flush();
    this.reply.lostCall = true;
    this.reply.finishWith('stop', DONE_REASONS_MID_CALL);
  }

  private readTokens(logprobs: unknown, shown: string): void {
    const tokens = listOf(logprobs).map(fieldsOf);
    if (tokens.length === 0) return;
    this.withheld.follow(tokens, shown);
    if (shown) return;
    // A slow model may write a call for minutes, and the idle timer must see that it is working.
    this.reply.pieces++;
    this.silentLines++;
  }

  /** A call that Ollama has parsed. Only these can run. It may have closed the one that ends the reply. */
  private readCall({ name, arguments: given }: Fields, endsReply: boolean): void {
    const { reply, withheld } = this;
    const args = typeof given === 'string' ? given : JSON.stringify(given ?? {});
    const preview = withheld.call?.name === name ? withheld.call : undefined;
    // It came after the last token, so no other call was begun behind it.
    if (endsReply) reply.lostCall = false;
    if (preview && endsReply && withheld.isOpen) {
      if (withheld.lostTrack) reply.replaceArgs(preview, leftOpen(given ?? {}));
      return;
    }
    const call = preview ?? reply.startCall(textOf(name));
    if (args.startsWith(call.args)) reply.addArgs(call, args.slice(call.args.length));
    else reply.replaceArgs(call, args);
    this.withheld = new WithheldCall(reply, this.tools);
  }

  private finish(line: Fields): void {
    const { reply, withheld } = this;
    this.flush();
    // With no preview, a cut call is lost. It shows as tokens beyond the pieces, so silent ones must not count.
    reply.holdsCallsBack = !withheld.call;
    reply.pieces -= this.silentLines;
    reply.finishWith(textOf(line.done_reason) || 'stop', withheld.isOpen ? DONE_REASONS_MID_CALL : DONE_REASONS);
    const [input, output] = [firstCount(line.prompt_eval_count) ?? 0, firstCount(line.eval_count) ?? 0];
    if (input + output > 0) reply.usage = { input, output };
  }
}
