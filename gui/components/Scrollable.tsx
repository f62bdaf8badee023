import type { ReactNode } from 'react';

/** Code that may overflow its box. It takes focus, so that the keyboard can scroll it. */
export function Scrollable({ className = '', children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
    <pre className={`code ${className}`} tabIndex={0}>
      {children}
    </pre>
  );
}
