/** What the current line holds: the model's unfinished line, or a status that the next output replaces. */
let onLine: 'words' | 'status' | undefined;

export function printWords(text: string): void {
  if (onLine === 'status') printLine();
  process.stdout.write(process.stdout.isTTY ? printable(text) : text);
  onLine = text.endsWith('\n') ? undefined : 'words';
}

/** Ends the current line, and prints `text` on standard error if there is any. */
export function printLine(text?: string): void {
  if (onLine === 'words') process.stdout.write('\n');
  if (onLine === 'status') process.stderr.write('\r\x1b[K');
  onLine = undefined;
  if (text) process.stderr.write(`${printable(text)}\n`);
}

export function printStatus(text: string | undefined): void {
  if (text || onLine === 'status') printLine();
  if (!text) return;
  process.stderr.write(
    printable(text)
      .replace(/\s+/g, ' ')
      .slice(0, (process.stderr.columns || 80) - 1),
  );
  onLine = 'status';
}

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Text from a model or a file must not be able to move the cursor or rewrite a question. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (control) =>
    control === '\r' ? '' : '\ufffd',
  );
}

/** The answer, trimmed. Empty if the question was abandoned, with Ctrl-C or Ctrl-D. */
export async function ask(question: string): Promise<string> {
  const { createInterface } = await import('node:readline');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on('SIGINT', () => {
    process.emit('SIGINT');
    terminal.close();
  });
  return new Promise<string>((resolve) => {
    terminal.once('close', () => resolve(''));
    terminal.question(printable(question), (answer) => resolve(answer.trim()));
  }).finally(() => terminal.close());
}

export async function confirm(question: string): Promise<boolean> {
  return hasTerminal() && /^y(es)?$/i.test(await ask(`${question} [y/N] `));
}
