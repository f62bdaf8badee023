import type { ReactNode } from 'react';
import { Announcer } from './Announcer';
import { Banners } from './Banners';
import { ChangedFiles } from './ChangedFiles';
import { ContextMeter } from './ContextMeter';
import { CutOffDialog } from './CutOffDialog';
import { Composer } from './composer/Composer';
import { Queue } from './composer/Queue';
import { McpLine } from './McpLine';
import { Transcript } from './transcript/Transcript';

export function App(): ReactNode {
  return (
    <main className="app">
      <Banners />
      <Transcript />
      <div className="dock">
        <div className="dock-dialog">
          <CutOffDialog />
        </div>
        <ChangedFiles />
        <Queue />
        <Composer />
        <div className="dock-status">
          <McpLine />
          <ContextMeter />
        </div>
      </div>
      <Announcer />
    </main>
  );
}
