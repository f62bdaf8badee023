import '@vscode/codicons/dist/codicon.css';
import './styles/base.css';
import './styles/transcript.css';
import './styles/code.css';
import './styles/calls.css';
import './styles/dock.css';
import './styles/composer.css';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { Provider } from 'react-redux';
import type { FromSidebar, ToSidebar } from '../core/protocol/sidebar';
import { App } from './components/App';
import { catchLostFocus, listenForKeys, pressShortcut } from './keyboard';
import { keepUnsent, type ViewState } from './store/keepUnsent';
import { createStore } from './store/store';
import { receive, sync } from './store/thunks';

declare function acquireVsCodeApi(): ViewState & { postMessage(message: FromSidebar): void };

const root = document.getElementById('root');
if (!root) throw new Error('The sidebar page has no #root element.');

const editor = acquireVsCodeApi();
const store = createStore((message) => editor.postMessage(message));
keepUnsent(store, editor);
window.addEventListener('message', ({ data }: MessageEvent<ToSidebar>) => {
  if (data.type === 'shortcut') pressShortcut(data.name);
  else store.dispatch(receive(data));
});
store.dispatch(sync());
listenForKeys();
catchLostFocus(root);

// Drawn at once, since the first message may be a shortcut that needs its control.
flushSync(() =>
  createRoot(root).render(
    <Provider store={store}>
      <App />
    </Provider>,
  ),
);
