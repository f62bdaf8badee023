import type { ReactNode } from 'react';
import { plural } from '../../core/base/text';
import { useAppSelector } from '../store/store';
import { askAgent } from '../store/thunks';
import { Tail } from './calls/excerpts';
import { Button, Disclosure } from './controls';

export function BackgroundCommands(): ReactNode {
  const commands = useAppSelector((state) => state.session.background);
  if (!commands?.length) return null;
  const running = commands.filter(({ ending }) => !ending).length;
  const label = running > 0 ? `${plural(running, 'command')} in the background` : 'Background commands have ended';
  return (
    <section className="changes" aria-label="Background commands">
      <Disclosure label={<span className="ellipsis">{label}</span>}>
        <div className="changes-body">
          {commands.map(({ id, command, output, ending }) => (
            <div key={id} className="background-command">
              <div>
                <code className="ellipsis" title={command}>
                  {command}
                </code>
                {ending ? (
                  <span className="quiet small">{ending}</span>
                ) : (
                  <Button
                    look="link"
                    aria-label={`End ${command.slice(0, 80)}`}
                    action={askAgent({ type: 'stopCommand', backgroundId: id })}
                  >
                    End
                  </Button>
                )}
              </div>
              {output && <Tail text={output} />}
            </div>
          ))}
        </div>
      </Disclosure>
      {commands.flatMap(({ id, command, ports }) =>
        ports.map((port) => (
          <p key={`${id} ${port}`} className="server-address small">
            <a href={`http://localhost:${port}/`}>localhost:{port}</a>
            <code className="ellipsis quiet">{command}</code>
          </p>
        )),
      )}
    </section>
  );
}
