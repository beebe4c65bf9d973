/** One HTML file that holds its script, styles, images and data, and may load nothing else. */
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Manifest } from '../core/store/manifest.js';
import { built } from '../infra/paths.js';
import type { PageData } from './data.js';
import { Markup, markup } from './html.js';

export async function documentOf(
  { region, id, licence }: Manifest,
  data: PageData,
  sections: Markup[],
): Promise<string> {
  const [script, style] = await Promise.all(
    ['js', 'css'].map((kind) => readFile(built(`report/page/main.${kind}`), 'utf8')),
  );
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'`;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${region} · esle</title>
<link rel="icon" href="data:,">
<style>${new Markup(style)}</style>
<main>
  <div id="map" aria-label="Map. Arrow keys move it, and Enter selects the place in its middle."></div>
  <form id="layers" aria-label="Layers"></form>
</main>
<aside>
  <h1>${region} <small>${id}</small></h1>
  <section id="place" aria-live="polite"></section>
  ${sections}
  <footer>${licence}</footer>
</aside>
<script id="data" type="application/json">${new Markup(JSON.stringify(data).replaceAll('<', '\\u003c'))}</script>
<script>${new Markup(script)}</script>
</html>
`.source;
}
