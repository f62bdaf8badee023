import { type ReactNode, useEffect, useRef } from 'react';
import { useAppSelector } from '../../store/store';
import { focusComposer } from '../../store/thunks';
import { AgentBanner } from '../Banners';
import { IconButton } from '../controls';
import { Question } from '../requests';

/** The frame of a page that covers the conversation. The control marked `data-first` gets the keyboard. */
export function Page({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const focusRequests = useAppSelector((state) => state.setUp.focusRequests);
  const page = useRef<HTMLElement>(null);
  useEffect(() => {
    const find = (selector: string): HTMLElement | null | undefined => page.current?.querySelector(selector);
    if (focusRequests > 0) (find('[data-first]') ?? find('button'))?.focus();
  }, [focusRequests]);

  return (
    <section className="page" ref={page} aria-labelledby="page-title">
      <header>
        <IconButton icon="arrow-left" label="Back to the conversation" action={focusComposer()} />
        <h1 id="page-title">{title}</h1>
      </header>
      <div className="page-body">
        <AgentBanner />
        <Question covered />
        {children}
      </div>
    </section>
  );
}
