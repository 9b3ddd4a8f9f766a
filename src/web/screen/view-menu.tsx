import { Activity, Gauge, Gem, Settings2, Shrink, Sparkles, ZoomIn } from 'lucide-react';
import type { ReactNode } from 'react';
import { type PictureMode, pictureModeSchema } from '../../protocol/picture.ts';
import { Button } from '../kit/button.tsx';
import { Menu, MenuChoice, MenuChoices, MenuItem, MenuLabel } from '../kit/menu.tsx';
import type { Icon } from '../kit/spinner.tsx';
import type { Zoom } from './glass.tsx';
import { MODE_NAMES } from './statistics.tsx';

const modeIcons: Record<PictureMode, Icon> = { auto: Sparkles, quality: Gem, speed: Gauge };

interface ViewMenuProps {
  zoom: Zoom;
  onZoom: (zoom: Zoom) => void;
  mode: PictureMode;
  onMode: (mode: PictureMode) => void;
  showsStatistics: boolean;
  onStatistics: (shown: boolean) => void;
  onClosed: (() => void) | undefined;
}

export function ViewMenu({
  zoom,
  onZoom,
  mode,
  onMode,
  showsStatistics,
  onStatistics,
  onClosed,
}: ViewMenuProps): ReactNode {
  return (
    <Menu trigger={<Button variant="ghost" icon={Settings2} aria-label="View" title="View" />} onClosed={onClosed}>
      <MenuLabel>Size</MenuLabel>
      <MenuChoices value={String(zoom)}>
        <MenuChoice value="fit" icon={Shrink} onSelect={() => onZoom('fit')}>
          Fit
        </MenuChoice>
        <MenuChoice value="actual" icon={ZoomIn} onSelect={() => onZoom('actual')}>
          Actual size
        </MenuChoice>
      </MenuChoices>

      <MenuLabel>Picture</MenuLabel>
      <MenuChoices value={mode}>
        {pictureModeSchema.options.map((each) => (
          <MenuChoice key={each} value={each} icon={modeIcons[each]} onSelect={() => onMode(each)}>
            {MODE_NAMES[each]}
          </MenuChoice>
        ))}
      </MenuChoices>

      <hr className="my-1" />
      <MenuItem icon={Activity} onSelect={() => onStatistics(!showsStatistics)}>
        {showsStatistics ? 'Hide statistics' : 'Show statistics'}
      </MenuItem>
    </Menu>
  );
}
