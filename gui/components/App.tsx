import type { ReactNode } from 'react';
import { useAppSelector } from '../store/store';
import { Announcer } from './Announcer';
import { BackgroundCommands } from './BackgroundCommands';
import { Banners } from './Banners';
import { ChangedFiles } from './ChangedFiles';
import { ContextMeter } from './ContextMeter';
import { Composer } from './composer/Composer';
import { EffortPicker } from './composer/Pickers';
import { Queue } from './composer/Queue';
import { CutOffDialog } from './drafts/CutOffDialog';
import { ConversationList } from './list/ConversationList';
import { McpLine } from './McpLine';
import { SetUpPages } from './setUp/SetUpPages';
import { Tasks } from './Tasks';
import { Transcript } from './transcript/Transcript';

export function App(): ReactNode {
  const listing = useAppSelector((state) => state.list.open);
  const settingUp = useAppSelector((state) => state.setUp.page !== undefined);
  return (
    <main>
      {/* It stays in place under a page, and so keeps its scroll position and whatever is half typed. */}
      <div className="app" inert={listing || settingUp}>
        <Banners />
        <Transcript />
        <div className="dock">
          <div className="dock-dialog">
            <CutOffDialog />
          </div>
          <Tasks />
          <BackgroundCommands />
          <ChangedFiles />
          <Queue />
          <Composer />
          <div className="dock-status">
            <EffortPicker />
            <McpLine />
            <ContextMeter />
          </div>
        </div>
      </div>
      {listing && <ConversationList />}
      {settingUp && <SetUpPages />}
      <Announcer />
    </main>
  );
}
