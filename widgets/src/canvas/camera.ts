// What part of the drawing is in view.
import { useReactFlow, type Viewport } from "@xyflow/react";
import { type RefObject, useEffect, useEffectEvent, useState } from "react";
import { useBridge, useTrait } from "../bridge";
import type { Box, Card, Drawing, Scene, Selection } from "../types";
import { bounds, centre, type Point } from "./geometry";

export const MIN_ZOOM = 0.02;
export const READABLE = 0.8;
const TOO_SMALL = 0.27; // a drawing that fits only below this zoom opens on a part of itself
const SMALLEST_LETTERS = 5.5; // pixels; so does one whose titles would be smaller than this
const FEW = 45; // cards, unless it has no more than these
const MARGIN = 22;

function isLegible(cards: Card[], zoom: number) {
  const sizes = cards.map((card) => card.far_size).sort((a, b) => a - b);
  const letters = zoom * (sizes[Math.floor(sizes.length / 4)] ?? 0);
  return zoom >= TOO_SMALL && (cards.length <= FEW || letters >= SMALLEST_LETTERS);
}

function busiest({ cards, arcs }: Drawing): Card {
  const degree = new Map<string, number>();
  for (const id of arcs.flat()) degree.set(id, (degree.get(id) ?? 0) + 1);
  return cards.reduce((a, b) => ((degree.get(b.id) ?? 0) > (degree.get(a.id) ?? 0) ? b : a));
}

export function useCamera(stage: RefObject<HTMLElement | null>, scene: Scene) {
  const bridge = useBridge();
  const flow = useReactFlow();
  const selection = useTrait<Selection>("selection");
  const { cards, frames } = scene.drawing;
  const [saved] = useState<Partial<Viewport & { fits: number }>>(bridge.model.get("viewport"));
  const [seen] = useState({ fits: saved.fits, revealed: saved.zoom ? selection.revealed : 0 });
  const [isSized, setSized] = useState(false);

  const size = () => ({ w: stage.current?.clientWidth ?? 0, h: stage.current?.clientHeight ?? 0 });
  const look = ({ x, y }: Point, zoom: number) =>
    flow.setViewport({ x: size().w / 2 - x * zoom, y: size().h / 2 - y * zoom, zoom });
  const zoomFor = ({ width, height }: Box) =>
    Math.max(
      MIN_ZOOM,
      Math.min(1, (size().w - 2 * MARGIN) / width, (size().h - 2 * MARGIN) / height),
    );

  const fit = (opening = false) => {
    if (!cards.length) return flow.setViewport({ x: 0, y: 0, zoom: 1 });
    const opened = opening && frames.find(({ group }) => String(group) === String(scene.anchor));
    if (opened) {
      const zoom = Math.max(0.7, zoomFor(opened));
      const x = opened.x + Math.min(opened.width, (size().w - MARGIN) / zoom) / 2;
      return look(
        { x, y: opened.y + Math.min(opened.height, (size().h - MARGIN) / zoom) / 2 },
        zoom,
      );
    }
    const box = bounds([...cards, ...frames]);
    if (!opening || isLegible(cards, zoomFor(box))) return look(centre(box), zoomFor(box));
    // Looking at a card on the rim would leave half of the view empty.
    const at = centre(busiest(scene.drawing));
    const within = (value: number, start: number, length: number, view: number) => {
      const half = Math.min(length / 2, (view / 2 - MARGIN) / READABLE);
      return Math.max(start + half, Math.min(start + length - half, value));
    };
    const x = within(at.x, box.x, box.width, size().w);
    return look({ x, y: within(at.y, box.y, box.height, size().h) }, READABLE);
  };

  const show = (boxes: Box[]) => {
    if (!boxes.length) return;
    const box = bounds(boxes);
    const { x, y, zoom } = flow.getViewport();
    const [left, top] = [x + box.x * zoom, y + box.y * zoom];
    const isInView =
      left >= 0 &&
      top >= 0 &&
      left + box.width * zoom <= size().w &&
      top + box.height * zoom <= size().h;
    if (isInView && zoom >= 0.75 * READABLE) return;
    look(centre(box), Math.min(zoomFor(box), Math.max(READABLE, flow.getZoom())));
  };

  const remember = (viewport: Viewport) => {
    if (seen.fits === undefined) return;
    bridge.model.set("viewport", { ...viewport, fits: seen.fits });
    bridge.model.save_changes();
  };

  // The widget is drawn before it is on the page, where it first has a size.
  useEffect(() => {
    const observer = new ResizeObserver(() => setSized(!!stage.current?.clientHeight));
    if (stage.current) observer.observe(stage.current);
    return () => observer.disconnect();
  }, [stage]);

  const follow = useEffectEvent((fits: number, revealed: number) => {
    if (seen.fits !== fits) {
      seen.fits = fits;
      fit(true);
    }
    if (seen.revealed !== revealed) show(cards.filter(({ id }) => selection.names.includes(id)));
    seen.revealed = revealed;
  });
  useEffect(() => {
    if (isSized) follow(scene.fits, selection.revealed);
  }, [isSized, scene.fits, selection.revealed]);

  const refit = useEffectEvent(() => fit(true));
  useEffect(() => {
    const workbench = isSized ? stage.current?.closest(".anticip-workbench") : null;
    const later = () => requestAnimationFrame(() => refit());
    workbench?.addEventListener("fullscreenchange", later);
    return () => workbench?.removeEventListener("fullscreenchange", later);
  }, [isSized, stage]);

  const middle = () => {
    const { x, y, zoom } = flow.getViewport();
    return { x: (size().w / 2 - x) / zoom, y: (size().h / 2 - y) / zoom };
  };
  const initial = { x: saved.x ?? 0, y: saved.y ?? 0, zoom: saved.zoom ?? 1 };
  return { initial, isSized, fit, look, show, middle, remember };
}

export type Camera = ReturnType<typeof useCamera>;
