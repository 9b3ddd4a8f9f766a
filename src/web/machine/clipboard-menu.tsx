import { Clipboard, ClipboardCopy, ClipboardPaste, ClipboardX } from 'lucide-react';
import type { ReactNode } from 'react';
import { type ClipboardPolicy, clipboardPolicySchema } from '../../protocol/machine.ts';
import { Button } from '../kit/button.tsx';
import { Menu, MenuChoice, MenuChoices, MenuLabel } from '../kit/menu.tsx';
import type { Icon } from '../kit/spinner.tsx';

const policies: Record<ClipboardPolicy, { label: string; icon: Icon }> = {
  off: { label: 'Off', icon: ClipboardX },
  in: { label: 'Into the machine only', icon: ClipboardPaste },
  out: { label: 'Out of the machine only', icon: ClipboardCopy },
  both: { label: 'Both ways', icon: Clipboard },
};

export function ClipboardMenu({
  policy,
  onChoose,
}: {
  policy: ClipboardPolicy;
  onChoose: (policy: ClipboardPolicy) => void;
}): ReactNode {
  return (
    <Menu trigger={<Button variant="ghost" icon={policies[policy].icon} aria-label="Clipboard" title="Clipboard" />}>
      <MenuLabel>Clipboard, for whoever has control</MenuLabel>
      <MenuChoices value={policy}>
        {clipboardPolicySchema.options.map((each) => (
          <MenuChoice key={each} value={each} icon={policies[each].icon} onSelect={() => onChoose(each)}>
            {policies[each].label}
          </MenuChoice>
        ))}
      </MenuChoices>
    </Menu>
  );
}
