// The tabs of the side panel; see desk.py.
import {
  Activity,
  ClipboardList,
  Download,
  FolderClock,
  Lightbulb,
  type LucideIcon,
  Puzzle,
  ShieldCheck,
  SlidersHorizontal,
  Stethoscope,
  TriangleAlert,
} from "lucide-react";
import { useBridge, useTrait } from "./bridge";

const ICONS: Record<string, LucideIcon> = {
  Inspector: SlidersHorizontal,
  Diagnose: Stethoscope,
  Why: Lightbulb,
  Cases: FolderClock,
  Monitors: Activity,
  Risk: TriangleAlert,
  Report: ClipboardList,
  Check: ShieldCheck,
  Export: Download,
};

export function Rail() {
  const bridge = useBridge();
  const { tabs, chosen } = useTrait<{ tabs: string[]; chosen: string }>("rail");
  return (
    <div className="ac-rail" role="tablist" aria-orientation="vertical">
      {tabs.map((title) => {
        const Icon = ICONS[title] ?? Puzzle;
        const isChosen = title === chosen;
        return (
          <button
            key={title}
            type="button"
            role="tab"
            aria-selected={isChosen}
            title={isChosen ? "Hide this panel" : undefined}
            onClick={() => (isChosen ? bridge.call("fold") : bridge.call("bring_up", { title }))}
          >
            <Icon size={17} strokeWidth={1.75} aria-hidden />
            <span>{title}</span>
          </button>
        );
      })}
    </div>
  );
}
