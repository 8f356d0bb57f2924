import { Brain, ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import type { SlashCommand } from "../../gateway/contract/chat.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { ModelPicker } from "../settings/model-picker.tsx";
import { Button } from "../ui/button.tsx";
import { formatModel } from "../ui/format.ts";
import { Menu, MenuItems } from "../ui/menu.tsx";

interface SessionOptionsProps {
  sessionKey: string;
  model: string;
  thinkingLevel: string;
  commands: SlashCommand[];
}

/** The session's model and thinking level, set by the same commands that the user could type. */
export function SessionOptions({ sessionKey: key, model, thinkingLevel, commands }: SessionOptionsProps): ReactNode {
  const { mutate } = useGatewayMutation("chat.send");
  const command = (text: string): void => mutate({ key, text, wait: true });
  const levels = commands.find(({ name }) => name === "/think")?.choices ?? [];
  return (
    <>
      <ModelPicker value={model} none="The agent's own model" onChange={(ref) => command(`/model ${ref ?? "default"}`)}>
        <Button size="small" variant="ghost" aria-label={`Model: ${model}`} className="min-w-0 shrink!">
          <span className="truncate">{formatModel(model)}</span>
          <ChevronDown />
        </Button>
      </ModelPicker>
      {levels.length > 0 && (
        <Menu
          align="start"
          trigger={
            <Button size="small" variant="ghost" icon={Brain}>
              Thinking {thinkingLevel}
            </Button>
          }
        >
          <MenuItems
            label="Thinking"
            actions={levels.map((level) => ({
              title: level,
              checked: level === thinkingLevel,
              run: () => command(`/think ${level}`),
            }))}
          />
        </Menu>
      )}
    </>
  );
}
