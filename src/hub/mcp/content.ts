/** Tools and their results in MCP's shapes. */
import type { CallToolResult, Tool as ListedTool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { DesktopResult } from '../../protocol/desktop.ts';
import { tools } from '../tools/tools.ts';

const objectSchema = z.object({
  type: z.literal('object'),
  properties: z.record(z.string(), z.json()),
  required: z.array(z.string()).optional(),
});

export function listedTools(readOnly: boolean): ListedTool[] {
  return tools.flatMap((tool) => {
    const offer = tool.describe(readOnly);
    if (!offer) {
      return [];
    }

    return {
      name: tool.name,
      description: offer.description,
      inputSchema: objectSchema.parse(z.toJSONSchema(offer.input, { io: 'input' })),
      annotations: { readOnlyHint: offer.changesNothing, destructiveHint: !offer.changesNothing },
    };
  });
}

/** The observation goes as plain text, since JSON's escapes would cost a model tokens and legibility. */
export function callToolResult(result: DesktopResult): CallToolResult {
  const { observation, image, ...facts } = result;
  const { base64, ...imageFacts } = image ?? {};
  const content: CallToolResult['content'] = [
    { type: 'text', text: JSON.stringify({ ...facts, image: image && imageFacts }) },
  ];
  if (observation) {
    content.push({ type: 'text', text: observation });
  }

  // Clients that find structured content show that alone, and would drop the image.
  if (base64) {
    return { content: [...content, { type: 'image', data: base64, mimeType: 'image/png' }], isError: !result.ok };
  }
  return { content, structuredContent: result, isError: !result.ok };
}
