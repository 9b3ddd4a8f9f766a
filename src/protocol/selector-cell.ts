/** A cell's address, as a spreadsheet writes it: B7 is the second column of the seventh row. */

/** Both are counted from 0. */
export interface CellPosition {
  row: number;
  column: number;
}

const LETTERS = 26;
const FIRST_LETTER = 'A'.charCodeAt(0);

export function cellAddress({ row, column }: CellPosition): string {
  let letters = '';
  for (let rest = column + 1; rest > 0; rest = Math.floor((rest - 1) / LETTERS)) {
    letters = String.fromCharCode(FIRST_LETTER + ((rest - 1) % LETTERS)) + letters;
  }
  return `${letters}${row + 1}`;
}

export function cellPosition(address: string): CellPosition | undefined {
  const [, letters, digits] = /^([A-Z]{1,3})([1-9]\d{0,8})$/.exec(address) ?? [];
  if (!letters) {
    return undefined;
  }

  const number = [...letters].reduce((sum, letter) => sum * LETTERS + letter.charCodeAt(0) - FIRST_LETTER + 1, 0);
  return { row: Number(digits) - 1, column: number - 1 };
}
