import { z } from 'zod';

const THEME_KEY = 'codesk.theme';

export const themeSchema = z.enum(['system', 'light', 'dark']);
export type Theme = z.infer<typeof themeSchema>;

export function storedTheme(): Theme {
  return themeSchema.catch('system').parse(localStorage.getItem(THEME_KEY));
}

export function applyStoredTheme(): void {
  document.documentElement.dataset.theme = storedTheme();
}

export function chooseTheme(theme: Theme): void {
  localStorage.setItem(THEME_KEY, theme);
  applyStoredTheme();
}
