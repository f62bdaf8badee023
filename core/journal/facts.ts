// The records of a journal. Each says what came to be, and none needs a decision to be read. See docs/storage.md.
import * as z from 'zod/mini';
import * as stored from '../session/schemas';

/** The fields of an object that have a new value, and the names of those that are gone. */
const patch = <Shape extends z.core.$ZodShape>(object: z.ZodMiniObject<Shape>) => ({
  set: z.partial(object),
  unset: z.optional(z.array(z.string())),
});

const index = () => z.int().check(z.nonnegative());

/** Where the reply is in the history. Without it, the fact is about the current reply. */
const place = () => ({ entry: z.optional(index()) });

/** `holdsDraft` names the draft that is the change's `endedDraft`, whose text the journal already has. */
const write = () => ({ change: stored.change(), holdsDraft: z.optional(z.string()) });

export const factSchema = () =>
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('entry'), index: index(), entry: stored.entry() }),
    z.object({ type: z.literal('historyCut'), length: index() }),
    z.object({ type: z.literal('replyBegan'), reply: stored.reply() }),
    z.object({
      type: z.literal('delta'),
      reasoning: z.optional(z.string()),
      text: z.optional(z.string()),
      calls: z.optional(z.array(z.object({ index: index(), args: z.string() }))),
    }),
    z.object({ type: z.literal('reply'), ...place(), ...patch(stored.reply()) }),
    z.object({ type: z.literal('callBegan'), ...place(), call: stored.call() }),
    z.object({ type: z.literal('call'), ...place(), index: index(), ...patch(stored.call()) }),
    z.object({ type: z.literal('replySettled') }),
    // The draft's text is the first `keep` characters of what it was, and then the text given here.
    z.object({ type: z.literal('draft'), keep: index(), draft: stored.draft() }),
    z.object({ type: z.literal('draftEnded'), id: z.string() }),
    z.object({ type: z.literal('writeAnnounced'), ...write() }),
    z.object({ type: z.literal('change'), index: index(), ...write() }),
    z.object({ type: z.literal('changeRevised'), index: index(), ...patch(stored.change()) }),
    z.object({ type: z.literal('session'), ...patch(stored.session()) }),
  ]);

export type Fact = z.infer<ReturnType<typeof factSchema>>;
