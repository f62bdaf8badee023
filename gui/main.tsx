import '@vscode/codicons/dist/codicon.css';
import './styles/base.css';
import './styles/transcript.css';
import './styles/code.css';
import './styles/calls.css';
import './styles/dock.css';
import './styles/composer.css';
import './styles/list.css';
import './styles/setUp.css';
import { createRoot } from 'react-dom/client';
import { Provider } from 'react-redux';
import type { FromSidebar, ToSidebar } from '../core/protocol/sidebar';
import { App } from './components/App';
import { catchLostFocus, listenForKeys } from './keyboard';
import { keepUnsent, type ViewState } from './store/keepUnsent';
import { receive } from './store/receiving';
import { createStore } from './store/store';
import { sync } from './store/thunks';

declare function acquireVsCodeApi(): ViewState & { postMessage(message: FromSidebar): void };

const root = document.getElementById('root');
if (!root) throw new Error('The sidebar page has no #root element.');

const editor = acquireVsCodeApi();
const store = createStore((message) => editor.postMessage(message));
keepUnsent(store, editor);
window.addEventListener('message', ({ data }: MessageEvent<ToSidebar>) => store.dispatch(receive(data)));
store.dispatch(sync());
listenForKeys(store);
catchLostFocus(root, store);

createRoot(root).render(
  <Provider store={store}>
    <App />
  </Provider>,
);
