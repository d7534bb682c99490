"use client";

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useImperativeHandle, useRef, type ReactNode, type Ref } from "react";
import type { PolicyError } from "@/lib/core/policy";

export interface EditorHandle {
  goToLine: (line: number) => void;
}

const LOOK = [
  EditorView.theme({
    "&": { fontSize: "13px", maxHeight: "58dvh" },
    "&.cm-focused": {
      outline: "2px solid var(--color-info)",
      outlineOffset: "-2px",
      borderRadius: "0.75rem",
    },
    ".cm-scroller": { fontFamily: "var(--font-mono)", fontVariantLigatures: "none", lineHeight: "1.6" },
    ".cm-content": { padding: "0.75rem 0", minHeight: "14rem", caretColor: "var(--color-ink)" },
    // A wrapped line hangs, or its rest would read as a key at the top level.
    ".cm-line": { paddingLeft: "calc(6ch + 6px)", textIndent: "-6ch" },
    ".cm-gutters": {
      background: "transparent",
      border: "none",
      color: "var(--color-muted)",
      paddingLeft: "0.5rem",
    },
    ".cm-tooltip": { background: "var(--color-surface)", border: "1px solid var(--color-edge)" },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, color: "var(--color-muted)" },
      { tag: tags.definition(tags.propertyName), color: "var(--color-info)" },
    ]),
  ),
];

const lineOf = ({ state: { doc } }: EditorView, line: number): { from: number; to: number } =>
  doc.line(Math.min(Math.max(line, 1), doc.lines));

interface Props {
  text: string;
  errors: PolicyError[];
  readOnly: boolean;
  onChange: (text: string) => void;
  ref: Ref<EditorHandle>;
}

/** Tab is left to the browser, so that the keyboard can always leave the editor. */
export function YamlEditor({ text, errors, readOnly, onChange, ref }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const initialText = useEffectEvent(() => text);
  const edited = useEffectEvent((typed: string) => typed !== text && onChange(typed));

  useEffect(() => {
    const editor = new EditorView({
      parent: parent.current!,
      doc: initialText(),
      extensions: [
        LOOK,
        // The editor writes a style sheet, which the content security policy takes only with this page's nonce.
        EditorView.cspNonce.of(document.querySelector<HTMLElement>("script[nonce]")?.nonce ?? ""),
        yaml(),
        lineNumbers(),
        highlightSpecialChars(),
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ "aria-label": "Policy text", tabindex: "0" }),
        EditorView.updateListener.of((update) => update.docChanged && edited(update.state.doc.toString())),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [readOnly]);

  useEffect(() => {
    const editor = view.current!;
    if (editor.state.doc.toString() !== text)
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } });
  }, [text]);

  useEffect(() => {
    const editor = view.current!;
    const diagnostics = errors.map(({ line, message }) => {
      const { from, to } = lineOf(editor, line);
      return { from, to, message, severity: "error" as const };
    });
    editor.dispatch(setDiagnostics(editor.state, diagnostics));
  }, [errors]);

  useImperativeHandle(ref, () => ({
    goToLine(line) {
      const editor = view.current!;
      editor.dispatch({ selection: { anchor: lineOf(editor, line).from }, scrollIntoView: true });
      editor.focus();
    },
  }));

  return <div ref={parent} className="panel min-h-56" />;
}
