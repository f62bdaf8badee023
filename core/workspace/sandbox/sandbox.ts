// Whether this machine has a sandbox, and what to put in front of a command to run it there.
import { join } from 'node:path';
import { describeError } from '../../base/errors';
import { outputOf } from '../exec/output';
import { findOnPath } from '../exec/programs';
import type { Wrapper } from '../exec/shell';
import { inheritedEnvironment } from '../exec/start';
import { bubblewrapArgs, ISOLATION } from './bubblewrap';
import type { Confinement } from './confinement';
import { BASE_PROFILE, seatbeltArgs } from './seatbelt';

const ON_MAC = process.platform === 'darwin';
/** Git's settings in the environment can hold tokens, and git fails unless all of them go together. */
const SECRET_VARIABLE =
  /(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS|AUTH_SOCK)(?:_|$)|^GIT_CONFIG_(?:COUNT$|VALUE_)/i;

const NOT_INSTALLED =
  'bubblewrap is not installed. Install the package of that name, for example with "sudo apt install bubblewrap".';
const NEEDS_NAMESPACES =
  'It needs user namespaces: set the sysctl user.max_user_namespaces above 0, on Ubuntu 24.04 load the AppArmor ' +
  'profile bwrap-userns-restrict, and in a container allow them in its security options.';

/** The programs that have started a sandbox. A failure is not remembered, so mending it needs no restart. */
const working = new Set<string>();

/** Why commands cannot be sandboxed here, with what to do about it. Undefined if they can. */
export async function sandboxProblem(roots: string[]): Promise<string | undefined> {
  if (process.platform === 'win32') return 'Windows has none. Open the folder in WSL to get one.';
  const program = findProgram(roots);
  if (!program) return NOT_INSTALLED;
  if (working.has(program)) return undefined;
  try {
    await outputOf(program, [...(ON_MAC ? ['-p', BASE_PROFILE] : ISOLATION), '--', '/bin/sh', '-c', ':'], {});
    working.add(program);
    return undefined;
  } catch (error) {
    return `${program} could not start (${describeError(error)}).${ON_MAC ? '' : ` ${NEEDS_NAMESPACES}`}`;
  }
}

export function sandboxWrapper(confinement: Confinement, cwd: string): Wrapper {
  const program = findProgram(confinement.roots);
  if (!program) throw new Error(NOT_INSTALLED);
  const temporary = ON_MAC ? confinement.scratch : '/tmp';
  const variables = Object.entries(inheritedEnvironment()).filter(([name]) => !SECRET_VARIABLE.test(name));
  return {
    program,
    args: ON_MAC ? seatbeltArgs(confinement) : bubblewrapArgs(confinement, cwd),
    // Go refuses to build without a cache that it can write.
    env: { ...Object.fromEntries(variables), TMPDIR: temporary, GOCACHE: join(temporary, 'go-build') },
  };
}

function findProgram(roots: string[]): string | undefined {
  return ON_MAC ? '/usr/bin/sandbox-exec' : findOnPath('bwrap', roots);
}
