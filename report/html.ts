/** Markup in which every interpolated value is text, unless it is markup itself. */
import { escape } from 'html-escaper';

export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | null | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object' && content) return content.map(sourceOf).join('');
  return content || content === 0 ? escape(String(content)) : '';
}

export function markup(strings: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(String.raw({ raw: strings }, ...contents.map(sourceOf)));
}

export function table(headers: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  return markup`<div class="scrolls" tabindex="0"><table>
    <thead><tr>${headers.map((header) => markup`<th scope="col">${header}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}

export const section = (title: string, ...contents: Content[]): Markup =>
  markup`<section><h2>${title}</h2>${contents}</section>`;

export const paragraph = (text: string): Markup => markup`<p>${text}</p>`;

/** As an image, an SVG can run no script, whatever names it holds. */
export const figure = (svg: string, description: string): Markup =>
  markup`<img class="plot" alt="${description}" src="data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}">`;
