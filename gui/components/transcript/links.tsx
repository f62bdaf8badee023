// What can be clicked in a model's text: web addresses, and the names of files.
import { type ComponentProps, createContext, type ReactNode, use } from 'react';
import { askEditor } from '../../store/thunks';
import { fileReference, linkedFile } from '../../text/fileReference';
import { Button } from '../controls';

const SAFE_ADDRESS = /^(?:https?:\/\/|mailto:)/i;

/** A link inside another would make one click do two things. */
const InLink = createContext(false);

export function Link({ href = '', children }: { href?: string; children: ReactNode }): ReactNode {
  if (use(InLink)) return children;
  const inner = <InLink value={true}>{children}</InLink>;
  const file = linkedFile(href);
  if (file) return <FileLink {...file}>{inner}</FileLink>;
  if (!SAFE_ADDRESS.test(href)) return children;
  return (
    <a href={href} title={href}>
      {inner}
    </a>
  );
}

export function InlineCode({ children }: ComponentProps<'code'>): ReactNode {
  const file = typeof children === 'string' && !use(InLink) ? fileReference(children) : undefined;
  const code = <code>{children}</code>;
  return file ? <FileLink {...file}>{code}</FileLink> : code;
}

function FileLink({ path, line, children }: { path: string; line?: number; children: ReactNode }): ReactNode {
  return (
    <Button
      look="link"
      title={`Open ${path}${line ? `:${line}` : ''}`}
      action={askEditor({ type: 'openFile', path, line })}
    >
      {children}
    </Button>
  );
}
