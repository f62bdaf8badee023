// What stands under the last reply of a turn: its receipt, and for a plan the way to carry it out.

import type { ReactNode } from 'react';
import { plural } from '../../../core/base/text';
import type { Receipt, Reply } from '../../../core/session/types';
import { caveatsOf, headlineOf } from '../../../core/session/wording';
import { selectIsIdle } from '../../store/selectors';
import { useAppSelector } from '../../store/store';
import { askAgent } from '../../store/thunks';
import { revealHidden } from '../../text/excerpts';
import { Button, DiffCounts, FileName, Icon } from '../controls';

const FILES_SHOWN = 5;
const COMMANDS_SHOWN = 3;
const MODES = { auto: 'Auto', edits: 'Edits', ask: 'Ask' } as const;

export function TurnEnd({ reply: { id, receipt, isPlan } }: { reply: Reply }): ReactNode {
  const offersPlan = useAppSelector(
    (state) => isPlan && selectIsIdle(state) && state.session.history.at(-1)?.id === id,
  );
  return (
    <>
      {receipt?.acted && <ReceiptView receipt={receipt} />}
      {offersPlan && (
        <div className="buttons carry-out">
          <span className="quiet small">Carry out this plan in</span>
          {(['auto', 'edits', 'ask'] as const).map((mode) => (
            <Button
              key={mode}
              look={mode === 'auto' ? 'primary' : 'secondary'}
              aria-label={`Carry out the plan in ${MODES[mode]}`}
              action={askAgent({ type: 'carryOut', replyId: id, mode })}
            >
              {MODES[mode]}
            </Button>
          ))}
        </div>
      )}
    </>
  );
}

function ReceiptView({ receipt }: { receipt: Receipt }): ReactNode {
  const { files, fileCount, commands } = receipt;
  const earlier = commands.slice(0, -COMMANDS_SHOWN);
  const failed = earlier.filter(({ exitCode }) => exitCode).length;
  return (
    <section className="receipt small" aria-label="Receipt">
      <h2>{headlineOf(receipt)}</h2>
      <ul>
        {files.slice(0, FILES_SHOWN).map(({ path, added, removed }) => (
          <li key={path}>
            <Icon name="file" />
            <FileName path={path} />
            <DiffCounts added={added} removed={removed} />
          </li>
        ))}
        {fileCount > FILES_SHOWN && <li className="quiet">and {plural(fileCount - FILES_SHOWN, 'more file')}</li>}
        {earlier.length > 0 && (
          <li className="quiet">
            {plural(earlier.length, 'earlier command')}
            {failed > 0 && `, of which ${failed} failed`}
          </li>
        )}
        {commands.slice(-COMMANDS_SHOWN).map(({ command, exitCode, ending }, index) => (
          <li key={index} className={exitCode ? 'caveat' : ''}>
            <Icon name={exitCode ? 'warning' : 'terminal'} />
            <code className="command ellipsis" title={command}>
              {revealHidden(command)}
            </code>
            <span className="counts quiet" title={ending}>
              {exitCode === null ? (ending.includes('background') ? 'background' : 'ended') : `exit ${exitCode}`}
            </span>
          </li>
        ))}
        {caveatsOf(receipt).map((caveat) => (
          <li key={caveat} className="caveat">
            <Icon name="warning" />
            <span>{caveat}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}
