import { Component, type ComponentProps, createContext, memo, type ReactNode, use, useMemo, useState } from 'react';
import ReactMarkdown, { type Components, type ExtraProps } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { askEditor } from '../../store/thunks';
import type { Code } from '../../text/blocks';
import { type Block, BlockSplitter, leadingCode } from '../../text/blocks';
import { type Definitions, definitionsFor } from '../../text/definitions';
import { firstLines } from '../../text/excerpts';
import { breaksInTables, carryOnList, FOOTNOTES_IN_PLACE, fileReference, linkedFile } from '../../text/markdownTree';
import { Button, CopyButton, IconButton, Scrollable } from '../controls';
import { LONG_TEXT, LongText } from './LongText';

const PLUGINS = [remarkGfm];
const BLOCKS_IN_GROUP = 40;
/** A block that cannot be split, such as a table, is parsed up to here once it has stopped growing. */
const LONGEST_FINISHED = 50_000;
const COMPONENTS: Components = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  // Loading an image would tell its server whatever the model put in the address.
  img: ({ src, alt }) => <Link href={src}>{alt ? `Image: ${alt}` : 'Image'}</Link>,
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a wide one
  table: ({ children }) => <table tabIndex={0}>{children}</table>,
  td: ({ style, children }) => (
    <td style={style}>
      <span className="cell">{children}</span>
    </td>
  ),
  pre: NestedCode,
  code: InlineCode,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />,
};
const SAFE_ADDRESS = /^(?:https?:\/\/|mailto:)/i;

/** `Link` judges every address. The default would take `a.ts:12` for an unknown scheme, and drop it. */
const keepAddress = (address: string): string => address;

/** A model's text. HTML in it stays text. A delta parses only the last block, and any that use a label it defines. */
export const Markdown = memo(function Markdown({ text, growing }: { text: string; growing?: boolean }): ReactNode {
  const [splitter] = useState(() => new BlockSplitter());
  const { blocks, definitions } = splitter.split(text);
  const groups: ReactNode[] = [];
  for (let at = 0; at < blocks.length; at += BLOCKS_IN_GROUP) {
    const end = at + BLOCKS_IN_GROUP;
    groups.push(
      <Group
        key={at}
        blocks={blocks.slice(at, end)}
        definitions={definitions}
        growing={growing && end >= blocks.length}
      />,
    );
  }
  return <div className="markdown">{groups}</div>;
});

interface Context {
  definitions: Definitions;
  growing?: boolean;
}

/** In a very long reply, React and the browser both skip a finished group as one. */
const Group = memo(
  function Group({ blocks, definitions, growing }: Context & { blocks: Block[] }): ReactNode {
    return (
      <div className={blocks.length === BLOCKS_IN_GROUP ? 'blocks full' : 'blocks'}>
        {blocks.map((block) => (
          <BlockView
            key={block.start}
            {...block}
            definitions={definitions}
            growing={growing && block === blocks.at(-1)}
          />
        ))}
      </div>
    );
  },
  (before, after) =>
    before.blocks.at(-1) === after.blocks.at(-1) &&
    before.definitions === after.definitions &&
    before.growing === after.growing,
);

const BlockView = memo(function BlockView({ text, firstItem, definitions, growing }: Block & Context): ReactNode {
  const fenced = useMemo(() => leadingCode(text), [text]);
  const prose = fenced ? fenced.rest : text;
  const parsed = partToParse(prose, growing);
  return (
    <>
      {fenced && <CodeBlock code={fenced.code} language={fenced.language} />}
      <Prose text={parsed} defined={definitionsFor(parsed, definitions)} firstItem={firstItem} />
      {parsed.length < prose.length && (
        <p className="unparsed">
          <LongText text={prose.slice(parsed.length)} />
        </p>
      )}
    </>
  );
});

/** Past the limit this part no longer changes, so it is not parsed again. */
function partToParse(prose: string, growing: boolean | undefined): string {
  return prose.length <= (growing ? LONG_TEXT : LONGEST_FINISHED) ? prose : firstLines(prose, LONG_TEXT);
}

interface ProseProps {
  text: string;
  /** The definitions that the text uses. */
  defined: string;
  firstItem?: number;
}

const Prose = memo(function Prose({ text, defined, firstItem }: ProseProps): ReactNode {
  return (
    <PlainOnError text={text}>
      <ReactMarkdown
        remarkPlugins={PLUGINS}
        remarkRehypeOptions={FOOTNOTES_IN_PLACE}
        rehypePlugins={[breaksInTables, [carryOnList, firstItem]]}
        urlTransform={keepAddress}
        components={COMPONENTS}
      >
        {defined + text}
      </ReactMarkdown>
    </PlainOnError>
  );
});

/** Code that is indented, or inside a list or a quote. */
function NestedCode({ node }: ExtraProps): ReactNode {
  const element = node?.children[0];
  if (element?.type !== 'element') return null;
  const code = element.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
  const language = /language-(.+)/.exec(String(element.properties.className))?.[1];
  return <CodeBlock code={code.replace(/\n$/, '')} language={language} />;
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

function CodeBlock({ code, language }: Code): ReactNode {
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

// What can be clicked in a model's text: web addresses, and the names of files.

/** A link inside another would make one click do two things. */
const InLink = createContext(false);

function Link({ href = '', children }: { href?: string; children: ReactNode }): ReactNode {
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

function InlineCode({ children }: ComponentProps<'code'>): ReactNode {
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
