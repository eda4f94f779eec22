// A large drawing seen from afar. One 2D canvas is far cheaper than hundreds of DOM cards.
import { useViewport } from "@xyflow/react";
import { useEffect, useRef } from "react";
import { useTrait } from "../bridge";
import type { Drawing, Readings, Selection } from "../types";
import { centre } from "./geometry";

export function Sketch({ drawing }: { drawing: Drawing }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { x, y, zoom } = useViewport();
  const readings = useTrait<Readings>("readings");
  const { names } = useTrait<Selection>("selection");

  useEffect(() => {
    const element = canvas.current;
    const pen = element?.getContext("2d");
    if (!element || !pen) return;
    const paint = () => {
      const style = getComputedStyle(element);
      const [arc, paper, edge, blue, ink, up] = ["arc", "paper", "edge", "blue", "ink", "up"].map(
        (name) => style.getPropertyValue(`--ac-${name}`),
      ) as [string, string, string, string, string, string];
      const ratio = window.devicePixelRatio;
      element.width = element.clientWidth * ratio;
      element.height = element.clientHeight * ratio;
      pen.setTransform(zoom * ratio, 0, 0, zoom * ratio, x * ratio, y * ratio);
      pen.lineWidth = 1 / zoom / ratio;
      pen.strokeStyle = arc;
      pen.globalAlpha = 0.3;
      const centres = new Map(drawing.cards.map((card) => [card.id, centre(card)]));
      for (const [parent, child] of [...drawing.arcs, ...drawing.drives]) {
        const [from, to] = [centres.get(parent), centres.get(child)];
        if (!from || !to) continue;
        pen.beginPath();
        pen.moveTo(from.x, from.y);
        pen.lineTo(to.x, to.y);
        pen.stroke();
      }
      pen.globalAlpha = 1;
      for (const frame of drawing.frames)
        pen.strokeRect(frame.x, frame.y, frame.width, frame.height);
      const selected = new Set(names);
      pen.font = `600 22px ${style.fontFamily}`;
      for (const card of drawing.cards) {
        const reading = readings[card.id];
        const top = card.y + card.height - 18 * card.rows - 4;
        pen.fillStyle = paper;
        pen.fillRect(card.x, card.y, card.width, card.height);
        reading?.bars.forEach(([, , value, , , , trend], row) => {
          pen.fillStyle = reading.finding ? ink : trend > 0 ? up : blue;
          pen.fillRect(card.x + 5, top + 18 * row, (card.width - 10) * value, 14);
        });
        pen.fillStyle = ink;
        if (zoom > 0.22)
          pen.fillText(card.lines[0] ?? "", card.x + 5, card.y + 20, card.width - 10);
        const marked = selected.has(card.id) || reading?.finding;
        pen.lineWidth = (marked ? 2 : 1 / ratio) / zoom;
        pen.strokeStyle = marked ? (selected.has(card.id) ? blue : ink) : edge;
        pen.strokeRect(card.x, card.y, card.width, card.height);
      }
    };
    const observer = new ResizeObserver(paint); // which also paints once, before the next frame
    observer.observe(element);
    return () => observer.disconnect();
  }, [drawing, readings, names, x, y, zoom]);

  return <canvas ref={canvas} className="ac-sketch" />;
}
