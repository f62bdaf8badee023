import type { ReactNode } from 'react';
import { askEditor } from '../../store/thunks';
import type { Code } from '../../text/blocks';
import { CopyButton } from '../CopyButton';
import { IconButton } from '../controls';
import { Scrollable } from '../Scrollable';
import { LongText } from './LongText';

export function CodeBlock({ code, language }: Code): ReactNode {
  return (
    <div className="code-block">
      <div className="code-bar quiet small">
        <span className="ellipsis">{language}</span>
        <IconButton icon="insert" label="Insert at the cursor" action={askEditor({ type: 'insert', text: code })} />
        <CopyButton label="Copy code" text={code} />
      </div>
      <Scrollable>
        <LongText text={code} language={language} />
      </Scrollable>
    </div>
  );
}
