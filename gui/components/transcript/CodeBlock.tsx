import type { ReactNode } from 'react';
import { askEditor } from '../../store/thunks';
import type { Code } from '../../text/blocks';
import { CopyButton } from '../CopyButton';
import { IconButton } from '../controls';
import { LongText } from './LongText';

export function CodeBlock({ code, language }: Code): ReactNode {
  return (
    <div className="code-block">
      <div className="code-bar quiet small">
        <span className="ellipsis">{language}</span>
        <IconButton icon="insert" label="Insert at the cursor" action={askEditor({ type: 'insert', text: code })} />
        <CopyButton label="Copy code" text={code} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre className="code" tabIndex={0}>
        <LongText text={code} language={language} />
      </pre>
    </div>
  );
}
