import type { ReactNode } from 'react';
import { useAppSelector } from '../store/store';
import { Announcer } from './Announcer';
import { Banners } from './Banners';
import { ChangedFiles } from './ChangedFiles';
import { ContextMeter } from './ContextMeter';
import { Composer } from './composer/Composer';
import { Queue } from './composer/Queue';
import { CutOffDialog } from './drafts/CutOffDialog';
import { ConversationList } from './list/ConversationList';
import { McpLine } from './McpLine';
import { Transcript } from './transcript/Transcript';

export function App(): ReactNode {
  const listing = useAppSelector((state) => state.list.open);
  return (
    <main>
      {/* It stays in place under the list, and so keeps its scroll position and whatever is half typed. */}
      <div className="app" inert={listing}>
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
      </div>
      {listing && <ConversationList />}
      <Announcer />
    </main>
  );
}
