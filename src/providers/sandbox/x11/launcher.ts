/** What a person starts programs from: a panel with a taskbar, and a menu on the background. Neither has a clock. */
import { readFileSync } from 'node:fs';
import { SETUP, type SetupFiles } from '../places.ts';
import { findProgram } from '../programs.ts';
import { findBrowser } from './browser.ts';
import { COLOURS } from './colours.ts';
import { gtkFiles } from './toolkits.ts';

interface Launcher {
  label: string;
  command: string;
  isInstalled(): boolean;
  colour: string;
  drawing: string;
}

const LAUNCHERS: Launcher[] = [
  {
    label: 'Browser',
    command: 'x-www-browser',
    isInstalled: () => findBrowser() !== undefined,
    colour: '#7db4ff',
    drawing: '<circle cx="11" cy="11" r="8.5"/><ellipse cx="11" cy="11" rx="3.6" ry="8.5"/><path d="M2.5 11h17"/>',
  },
  {
    label: 'Terminal',
    command: 'lxterminal',
    isInstalled: () => findProgram('lxterminal') !== undefined,
    colour: '#7ddcb0',
    drawing: '<rect x="2" y="3.5" width="18" height="15" rx="2.5"/><path d="M6 8l3 3-3 3m5.5 0H16"/>',
  },
  {
    label: 'Files',
    command: 'pcmanfm',
    isInstalled: () => findProgram('pcmanfm') !== undefined,
    colour: '#f2c879',
    drawing: '<path d="M2 6q0-2 2-2h4l2.5 2.5H18q2 0 2 2V16q0 2-2 2H4q-2 0-2-2z"/>',
  },
];

/** Black, red, green, yellow, blue, magenta, cyan and white, each legible on the dark background. */
const TERMINAL_COLOURS = ['#4a586d', '#f28b82', '#7ddcb0', '#f2c879', '#7db4ff', '#d2a8ff', '#76d4e3', '#eef2f7'];

const TERMINAL_SETTINGS = `[general]
fontname=Monospace 12
bgcolor=${COLOURS.panel}
fgcolor=${COLOURS.text}
color_preset=Custom
${[...TERMINAL_COLOURS, ...TERMINAL_COLOURS].map((colour, index) => `palette_color_${index}=${colour}`).join('\n')}
scrollback=10000
geometry_columns=100
geometry_rows=28
disablef10=true
disablealt=true
`;

const GTK_2_SETTINGS = `gtk-icon-theme-name = "Adwaita"
gtk-cursor-blink = 0
style "light" {
  bg[NORMAL] = "#f6f5f4"
  bg[INSENSITIVE] = "#f6f5f4"
  bg[SELECTED] = "${COLOURS.accent}"
  base[SELECTED] = "${COLOURS.accent}"
  base[ACTIVE] = "${COLOURS.accent}"
  GtkMenuBar::shadow-type = GTK_SHADOW_NONE
  GtkToolbar::shadow-type = GTK_SHADOW_NONE
  GtkStatusbar::shadow-type = GTK_SHADOW_NONE
}
class "GtkWidget" style "light"
`;

export function launcherFiles(): SetupFiles {
  const launchers = LAUNCHERS.filter(({ isInstalled }) => isInstalled());
  return {
    ...Object.fromEntries(launchers.map((launcher) => [`share/${launcher.label}.svg`, icon(launcher)])),
    'config/tint2/tint2rc': panel(launchers),
    'config/openbox/menu.xml': menu(launchers),
    ...gtkFiles,
    'home/.gtkrc-2.0': GTK_2_SETTINGS,
    'home/.config/lxterminal/lxterminal.conf': TERMINAL_SETTINGS,
    'home/.config/pcmanfm/default/pcmanfm.conf': `[ui]\nwin_width=900\nwin_height=560\nview_mode=${fileView()}\n`,
  };
}

/** Made with GTK 3, as on Debian 13, the file manager tells accessibility of the files in its list, but not of its icons. */
function fileView(): 'list' | 'icon' {
  const program = findProgram('pcmanfm');
  return program && readFileSync(program).includes('libfm-gtk3.so') ? 'list' : 'icon';
}

function icon({ colour, drawing }: Launcher): string {
  const pen = `fill="none" stroke="${colour}" stroke-width="1.6" stroke-linecap="round" stroke-linejoin="round"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="22" height="22" ${pen}>${drawing}</svg>\n`;
}

function menu(launchers: Launcher[]): string {
  const items = launchers.map(
    ({ label, command }) =>
      `<item label="${label}"><action name="Execute"><command>${command}</command></action></item>`,
  );
  return `<openbox_menu xmlns="http://openbox.org/3.4/menu"><menu id="root-menu" label="Programs">
${items.join('\n')}
</menu></openbox_menu>
`;
}

/** tint2 numbers its backgrounds in order, from 1: the panel, a button or task, the active task. */
function panel(launchers: Launcher[]): string {
  return `
rounded = 0
border_width = 0
background_color = ${COLOURS.panel} 100

rounded = 6
border_width = 0
background_color = ${COLOURS.panel} 100
background_color_hover = ${COLOURS.raised} 100
background_color_pressed = ${COLOURS.quietTitle} 100

rounded = 6
border_width = 0
background_color = ${COLOURS.raised} 100
background_color_hover = ${COLOURS.quietTitle} 100

panel_items = ${'P'.repeat(launchers.length)}:T
panel_size = 100% 44
panel_position = bottom center horizontal
panel_padding = 8 5 4
panel_background_id = 1
panel_layer = top
strut_policy = follow_size
disable_transparency = 1
mouse_effects = 1
mouse_left = toggle_iconify
mouse_right = none
${launchers.map(button).join('')}
separator = new
separator_style = line
separator_size = 1
separator_color = ${COLOURS.quietTitle} 100
separator_padding = 6 6

taskbar_padding = 0 0 4
task_maximum_size = 240 34
task_padding = 10 7 8
task_centered = 0
task_font = Sans 10
task_font_color = ${COLOURS.quietText} 100
task_active_font_color = ${COLOURS.text} 100
task_background_id = 2
task_active_background_id = 3
urgent_nb_of_blink = 0
`;
}

function button({ label, command }: Launcher): string {
  return `
button = new
button_text = ${label}
button_icon = ${SETUP}/share/${label}.svg
button_lclick_command = ${command}
button_font = Sans 10
button_font_color = ${COLOURS.text} 100
button_padding = 10 0 8
button_max_icon_size = 22
button_background_id = 2
`;
}
