import type { ReactNode } from 'react';
import { selectNeedsModel, selectRows } from '../store/selectors';
import { useAppSelector } from '../store/store';
import { runCommand } from '../store/thunks';
import { Button, Notice } from './controls';
import { FoundModels } from './transcript/Welcome';

/** Standing conditions, above the conversation. */
export function Banners(): ReactNode {
  const trusted = useAppSelector((state) => state.host.trusted);
  const scripted = useAppSelector((state) => state.session.inForce?.model?.state === 'scripted');
  const needsModel = useAppSelector(selectNeedsModel);
  const warning = useAppSelector((state) => state.session.warning);
  const readOnly = useAppSelector((state) => state.session.readOnly);
  const pastWelcome = useAppSelector((state) => selectRows(state).length > 0);
  return (
    <div className="banners" aria-live="polite">
      {scripted && (
        <Notice tone="info" text="This is a scripted model. Its replies are fixed; everything else is real.">
          <Button look="link" action={runCommand('endTour')}>
            End the tour
          </Button>
        </Notice>
      )}
      {!trusted && (
        <Notice tone="warning" text="This workspace is not trusted, so Holdfast only chats and reads.">
          <Button look="link" action={runCommand('manageTrust')}>
            Manage trust
          </Button>
        </Notice>
      )}
      {(warning || readOnly) && (
        <Notice tone="warning" text={warning ?? 'This conversation is read-only.'}>
          {readOnly && <Button action={runCommand('newConversation')}>New conversation</Button>}
        </Notice>
      )}
      <AgentBanner />
      {needsModel && pastWelcome && (
        <div className="model-offer">
          <FoundModels />
        </div>
      )}
    </div>
  );
}

export function AgentBanner(): ReactNode {
  const agent = useAppSelector((state) => state.host.agent);
  if (agent.state !== 'dead') return null;
  return (
    <Notice tone="error" text={`The agent is not running. ${agent.reason}`}>
      <Button look="primary" action={runCommand('restart')}>
        Restart
      </Button>
    </Notice>
  );
}
