// The two ways to give the page a file.
import type {Source} from '../engine/types';
import {h} from '../ui/dom';

/** Of two files, the one that was written first is the old one. */
function sourcesOf(files: FileList | null | undefined): Source[] {
  return [...(files ?? [])]
    .sort((a, b) => a.lastModified - b.lastModified)
    .map((file) => ({name: file.name, data: file}));
}

export function filePicker(isMultiple: boolean, take: (sources: Source[]) => void): HTMLInputElement {
  const input = h('input', {type: 'file', hidden: '', multiple: isMultiple ? '' : undefined});
  input.addEventListener('change', () => {
    take(sourcesOf(input.files));
    input.value = '';
  });
  return input;
}

export function acceptDrops(take: (sources: Source[]) => void): void {
  const {classList} = document.body;
  addEventListener('dragover', (event) => {
    if (event.dataTransfer?.types.includes('Files')) {
      event.preventDefault();
      classList.add('dropping');
    }
  });
  addEventListener('dragleave', ({relatedTarget}) => relatedTarget ?? classList.remove('dropping'));
  addEventListener('drop', (event) => {
    classList.remove('dropping');
    if (event.dataTransfer?.files.length) {
      event.preventDefault();
      take(sourcesOf(event.dataTransfer.files));
    }
  });
}
