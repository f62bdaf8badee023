import type { ReactNode } from 'react';
import { plural } from '../../../core/base/text';
import type { SubagentStep } from '../../../core/session/types';
import { useAppSelector } from '../../store/store';
import { selectFace } from '../../store/toolsSlice';
import { CallReader } from '../../text/callPreview';
import { Icon } from '../controls';
import { Disclosure } from '../Disclosure';

export function SubagentSteps({ steps }: { steps: SubagentStep[] }): ReactNode {
  return (
    <Disclosure label={<span className="summary">{plural(steps.length, 'step')}</span>}>
      <ol className="steps small">
        {steps.map((step, index) => (
          <StepLine key={index} step={step} />
        ))}
      </ol>
    </Disclosure>
  );
}

function StepLine({ step }: { step: SubagentStep }): ReactNode {
  const face = useAppSelector((state) => selectFace(state, step.name));
  const { title, path } = new CallReader().read(step, face);
  return (
    <li>
      <span role="img" aria-label={step.failed ? 'Failed' : 'Done'}>
        <Icon name={step.failed ? 'error' : 'check'} />
      </span>
      <span>
        {[title.verb, title.subject, path].filter(Boolean).join(' ')} <span className="quiet">· {step.summary}</span>
      </span>
    </li>
  );
}
