import { Component, memo, type ReactNode, useState } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { BlockSplitter } from '../../text/blocks';

const SAFE_ADDRESS = /^(?:https?:\/\/|mailto:)/i;
const PLUGINS = [remarkGfm];

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  // Loading an image would tell its server whatever the model put in the address.
  img: ({ src, alt }) => <Link href={src}>{alt ? `Image: ${alt}` : 'Image'}</Link>,
};

/** A model's text. HTML in it stays text, and a delta re-parses only the last block. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const [splitter] = useState(() => new BlockSplitter());
  return (
    <div className="markdown">
      {splitter.split(text).map((block) => (
        <Block key={block.start} text={block.text} />
      ))}
    </div>
  );
});

const Block = memo(function Block({ text }: { text: string }): ReactNode {
  return (
    <PlainOnError text={text}>
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </PlainOnError>
  );
});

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
