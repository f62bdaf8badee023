// The package has no types. It is Node's `spawn`, and on Windows it also starts batch files such as npx.
declare module 'cross-spawn' {
  export { spawn as default } from 'node:child_process';
}
