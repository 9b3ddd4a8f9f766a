import { Contrast, Moon, Sun } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../kit/button.tsx';
import { Menu, MenuChoice, MenuChoices } from '../kit/menu.tsx';
import type { Icon } from '../kit/spinner.tsx';
import { chooseTheme, storedTheme, type Theme, themeSchema } from './theme.ts';

const themes: Record<Theme, { label: string; icon: Icon }> = {
  system: { label: 'System', icon: Contrast },
  light: { label: 'Light', icon: Sun },
  dark: { label: 'Dark', icon: Moon },
};

export function ThemeMenu(): ReactNode {
  const [current, setCurrent] = useState(storedTheme);

  function choose(theme: Theme): void {
    chooseTheme(theme);
    setCurrent(theme);
  }

  return (
    <Menu trigger={<Button variant="ghost" icon={themes[current].icon} aria-label="Theme" />}>
      <MenuChoices value={current}>
        {themeSchema.options.map((theme) => (
          <MenuChoice key={theme} value={theme} icon={themes[theme].icon} onSelect={() => choose(theme)}>
            {themes[theme].label}
          </MenuChoice>
        ))}
      </MenuChoices>
    </Menu>
  );
}
