/** The console: where people watch machines, take control of them and connect agents. */
import './no-eval.ts';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { applyStoredTheme } from './layout/theme.ts';

const container = document.getElementById('console');
if (!container) {
  throw new Error('The page has no element for the console.');
}

applyStoredTheme();
createRoot(container).render(<App />);
