import type { Activity } from '../protocol/conversations';
import { askingCall, titleOf } from '../session/selectors';
import type { Session } from '../session/types';

export function activityOf(session: Session): Activity {
  const named = { sessionId: session.id, title: titleOf(session), open: true };
  // What waits in a read-only conversation waits for the window that owns it.
  if (session.readOnly) return { ...named, running: false };
  const draft = session.drafts.at(-1);
  return {
    ...named,
    running: session.running,
    asking: askingCall(session)?.id,
    draft: draft && { draftId: draft.id, revision: draft.revision },
  };
}
