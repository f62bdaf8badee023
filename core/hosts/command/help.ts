import { PROVIDERS } from '../../index';
import { EFFORTS } from '../../session/choices';

export const help = (): string => `Usage: holdfast [options]                 a chat
       holdfast run [options] [prompt]    one task
       holdfast acp [options]             the Agent Client Protocol, for an editor
       holdfast undo | redo [--session ID] [--on-conflict stop|skip|force] [--json]
       holdfast storage [--clear]
       holdfast sessions [--json] [words to search for]
       holdfast --help | --version

Works on the current folder. With no prompt, or the prompt "-", "run" reads it from standard input.
"undo" takes back the latest turn that changed files, commands included, and "redo" takes that back.
On a conflict they change nothing, unless told to skip it, or to force a change whose author is unknown.
"storage" shows the room that Undo takes in the data folder.

Model
  --provider NAME            default: openai-compatible
  --base-url URL
  --model NAME
  --header "NAME: VALUE"     sent with every request; may be repeated
  --max-output-tokens N      override what the server reports
  --context-length N         override what the server reports
  --effort LEVEL             reasoning effort: ${EFFORTS.join(', ')}
  --temperature N
  --extra-body JSON          merged into the body of every request
  --base-model NAME          the model behind an Azure deployment or a Bedrock ARN
  --tools auto|lean|full     the set of tools (default: auto, which is lean for a small model)

Control
  --approve none|edits|auto|all
                             what runs without asking (default: none);
                             auto is edits, and commands in a sandbox
  --allow PREFIX             a command prefix that runs without asking; may be repeated
  --allow-host HOST          reachable from the sandbox and by fetch_url; may be repeated
  --plan                     nothing can be changed
  --allow-mcp                start the servers in this folder's .mcp.json without asking
  --allow-hooks              run this folder's hooks without asking
  --on-cutoff ask|continue|keep|discard
                             what becomes of a cut-off write (default: ask)
  --max-resumes N            default: 8
  --max-steps N              default: 200
  --idle-timeout SECONDS     default: 300
  --first-token-timeout SECONDS
                             default: 900
  --encoding NAME            of files and standard input without a BOM (default: utf-8)

Sessions and output
  --last, --session ID       carry a session on; with no prompt, settle its waiting draft
  --json                     one JSON event a line

Providers: ${Object.keys(PROVIDERS)
  .join(', ')
  .replace(/(.{60,}?,) /g, '$1\n  ')}.
The key is read from HOLDFAST_API_KEY, or the vendor's usual variable. HOLDFAST_HOME is the data folder.
Its config.json holds saved settings, and a flag wins over them.
Exit codes: 0 finished, 1 failed, 2 bad usage, 3 ended on a cut-off, 130 stopped.
`;
