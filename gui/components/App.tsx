import type { ReactNode } from 'react';
import { useEffect, useState } from 'react';
import { selectAnnouncement } from '../store/selectors';
import { useAppDispatch, useAppSelector } from '../store/store';
import { askSetUp } from '../store/thunks';
import { BackgroundCommands } from './BackgroundCommands';
import { Banners } from './Banners';
import { ChangedFiles } from './ChangedFiles';
import { ContextMeter } from './ContextMeter';
import { Composer, Queue } from './composer/Composer';
import { EffortPicker, McpLine } from './composer/Pickers';
import { CutOffDialog } from './drafts/CutOffDialog';
import { ConversationList } from './list/ConversationList';
import { Question } from './requests';
import { McpPage } from './setUp/McpPage';
import { ModelFormPage } from './setUp/ModelFormPage';
import { ModelsPage } from './setUp/ModelsPage';
import { Tasks } from './Tasks';
import { Transcript } from './transcript/Transcript';

const SETTLE_MS = 300;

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
            <Question />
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

/** Tells a screen reader of each state that lasts long enough to matter. */
function Announcer(): ReactNode {
  const current = useAppSelector(selectAnnouncement);
  const [spoken, setSpoken] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setSpoken(current), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [current]);
  return (
    <p className="announcer" role="status">
      {spoken}
    </p>
  );
}

function SetUpPages(): ReactNode {
  const dispatch = useAppDispatch();
  const { page, form, formsBegun } = useAppSelector((state) => state.setUp);
  // The host reports again whenever a setting changes.
  const model = useAppSelector((state) => state.session.inForce?.model);
  const host = useAppSelector((state) => state.host);
  useEffect(() => {
    if (page !== 'mcp' && host.agent.state === 'ready') dispatch(askSetUp({ type: 'overview' }));
  }, [dispatch, page, host, model]);

  if (page === 'mcp') return <McpPage />;
  return page === 'form' && form ? <ModelFormPage key={formsBegun} form={form} /> : <ModelsPage />;
}
