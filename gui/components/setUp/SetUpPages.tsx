import { type ReactNode, useEffect } from 'react';
import { askSetUp } from '../../store/settingUp';
import { useAppDispatch, useAppSelector } from '../../store/store';
import { McpPage } from './McpPage';
import { ModelFormPage } from './ModelFormPage';
import { ModelsPage } from './ModelsPage';

export function SetUpPages(): ReactNode {
  const dispatch = useAppDispatch();
  const { page, form, formsBegun } = useAppSelector((state) => state.setUp);
  // The host reports again whenever a setting or the conversation's model changes.
  const host = useAppSelector((state) => state.host);
  useEffect(() => {
    if (page !== 'mcp' && host.agent.state === 'ready') dispatch(askSetUp({ type: 'overview' }));
  }, [dispatch, page, host]);

  if (page === 'mcp') return <McpPage />;
  return page === 'form' && form ? <ModelFormPage key={formsBegun} form={form} /> : <ModelsPage />;
}
