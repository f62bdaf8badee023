import { Component, type ComponentProps, memo, type ReactNode, useState } from 'react';
import ReactMarkdown, { type Components, type ExtraProps } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { askEditor } from '../../store/thunks';
import { type Block, BlockSplitter, leadingCode } from '../../text/blocks';
import { fileReference } from '../../text/fileReference';
import { Button } from '../controls';
import { CodeBlock } from './CodeBlock';
import { LONG_TEXT, LongText } from './LongText';

const SAFE_ADDRESS = /^(?:https?:\/\/|mailto:)/i;
const PLUGINS = [remarkGfm];
const BLOCKS_IN_GROUP = 40;

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  // Loading an image would tell its server whatever the model put in the address.
  img: ({ src, alt }) => <Link href={src}>{alt ? `Image: ${alt}` : 'Image'}</Link>,
  pre: NestedCode,
  code: InlineCode,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />,
};

/** A model's text. HTML in it stays text, and a delta re-parses only the last block. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const [splitter] = useState(() => new BlockSplitter());
  const blocks = splitter.split(text);
  const groups: ReactNode[] = [];
  for (let at = 0; at < blocks.length; at += BLOCKS_IN_GROUP) {
    groups.push(<Group key={at} blocks={blocks.slice(at, at + BLOCKS_IN_GROUP)} />);
  }
  return <div className="markdown">{groups}</div>;
});

/** In a very long reply, React and the browser both skip a finished group as one. */
const Group = memo(
  function Group({ blocks }: { blocks: Block[] }): ReactNode {
    return (
      <div className={blocks.length === BLOCKS_IN_GROUP ? 'blocks full' : 'blocks'}>
        {blocks.map(({ start, text }) => (
          <BlockView key={start} text={text} />
        ))}
      </div>
    );
  },
  (before, after) => before.blocks.at(-1) === after.blocks.at(-1),
);

const BlockView = memo(function BlockView({ text }: { text: string }): ReactNode {
  const fenced = leadingCode(text);
  return (
    <>
      {fenced && <CodeBlock code={fenced.code} language={fenced.language} />}
      <Prose text={fenced ? fenced.rest : text} />
    </>
  );
});

function Prose({ text }: { text: string }): ReactNode {
  if (text.length > LONG_TEXT) {
    return (
      <p className="unparsed">
        <LongText text={text} />
      </p>
    );
  }
  return (
    <PlainOnError text={text}>
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </PlainOnError>
  );
}

/** Code that is indented, or inside a list or a quote. */
function NestedCode({ node }: ExtraProps): ReactNode {
  const element = node?.children[0];
  if (element?.type !== 'element') return null;
  const code = element.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
  const language = /language-(.+)/.exec(String(element.properties.className))?.[1];
  return <CodeBlock code={code.replace(/\n$/, '')} language={language} />;
}

function InlineCode({ children }: ComponentProps<'code'>): ReactNode {
  const file = typeof children === 'string' ? fileReference(children) : undefined;
  if (!file) return <code>{children}</code>;
  return (
    <Button look="link" title={`Open ${file.path}`} action={askEditor({ type: 'openFile', ...file })}>
      <code>{children}</code>
    </Button>
  );
}

function Link({ href, children }: { href?: string; children: ReactNode }): ReactNode {
  if (!href || !SAFE_ADDRESS.test(href)) return children;
  return (
    <a href={href} title={href}>
      {children}
    </a>
  );
}

/** Very deep nesting overflows the parser's stack. That must not take the sidebar down. */
class PlainOnError extends Component<{ text: string; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    return this.state.failed ? <pre>{this.props.text}</pre> : this.props.children;
  }
}
