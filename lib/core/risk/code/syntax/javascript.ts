import type { SyntaxNode } from "@lezer/common";
import { childrenOf, commaSeparated, inside, splitAt, Translator, unescape } from "./translator";
import {
  assign,
  block,
  type Item,
  literal,
  member,
  named,
  namesIn,
  type Node,
  NONE,
  operator,
  unknown,
  when,
} from "./tree";

const SIGNS: Record<string, string> = { "&&": "and", "||": "or", "!": "not", "===": "==", "!==": "!=" };
const ONLY_TYPES =
  /^(?:Type\w+|InterfaceDeclaration|AmbientDeclaration|Optional|Privacy|readonly|Decorator)$/;
const EXPORTS = member(named("module"), "exports");

const withoutTypes = (nodes: SyntaxNode[]): SyntaxNode[] =>
  nodes.filter(({ name }) => !ONLY_TYPES.test(name) && name !== ";");
const isHoisted = (node: SyntaxNode): boolean =>
  node.name === "FunctionDeclaration" ||
  (node.name === "ExportDeclaration" && node.getChild("FunctionDeclaration") !== null);

function requires(node: Node): boolean {
  if (node.type === "member") return requires(node.object);
  return node.type === "call" && node.callee.type === "name" && node.callee.name === "require";
}

/** Lezer's tree of JavaScript or TypeScript, in our own terms. */
export class JavaScriptTranslator extends Translator {
  node(node: SyntaxNode | null | undefined): Node {
    if (!node || ONLY_TYPES.test(node.name)) return unknown();
    const parts = withoutTypes(childrenOf(node));
    return this.expression(node, parts) ?? this.statement(node, parts) ?? unknown(...this.statements(parts));
  }

  private statement(node: SyntaxNode, parts: SyntaxNode[]): Node | undefined {
    switch (node.name) {
      case "Script":
      case "Block": {
        const imports = parts.filter(({ name }) => name === "ImportDeclaration");
        const ordered = new Set([...parts.filter(isHoisted), ...imports, ...parts]);
        return { type: "block", body: this.statements([...ordered]), isScope: node.name === "Block" };
      }
      case "VariableDeclaration":
        return block(
          this.patterns(parts.slice(parts[0]?.name === "await" ? 2 : 1)).map(
            ({ value, fallback = NONE }) => ({
              ...assign(value, fallback, parts[0]?.name === "var" ? "function" : "block"),
              imports: requires(fallback),
            }),
          ),
        );
      case "FunctionDeclaration":
      case "ClassDeclaration":
        return assign(
          named(this.text(node.getChild("VariableDefinition"))),
          this.definition(node),
          "function",
        );
      case "IfStatement":
        return when(this.node(parts[1]), this.node(parts[2]), parts[4] ? this.node(parts[4]) : NONE);
      case "WhileStatement":
        return { type: "while", test: this.node(parts[1]), body: this.node(parts[2]) };
      case "DoStatement":
        return { type: "while", test: unknown(this.node(parts[3])), body: this.node(parts[1]) };
      case "ForStatement":
        return { type: "block", body: this.for(parts.at(-2), this.node(parts.at(-1))), isScope: true };
      case "SwitchStatement":
        return this.switch(this.node(parts[1]), inside(parts[2]));
      case "TryStatement": {
        const [caught, last] = [node.getChild("CatchClause"), node.getChild("FinallyClause")];
        return {
          type: "try",
          body: this.node(parts[1]),
          handlers: caught ? [this.node(caught.lastChild)] : [],
          cleanup: this.node(last?.lastChild),
        };
      }
      case "LabeledStatement":
        return { type: "for", target: unknown(), over: unknown(), body: this.node(parts.at(-1)) };
      case "ReturnStatement":
      case "ThrowStatement":
        return {
          type: "leave",
          how: node.name === "ThrowStatement" ? "throw" : "return",
          value: parts[1] ? this.node(parts[1]) : NONE,
        };
      case "BreakStatement":
      case "ContinueStatement":
        return { type: "leave", how: node.name === "BreakStatement" ? "break" : "continue", value: NONE };
      case "ImportDeclaration":
        return parts[1]?.name === "type" ? NONE : this.import(node);
      case "ExportDeclaration":
        return parts[1]?.name === "type" ? NONE : this.export(node, parts);
    }
  }

  private expression(node: SyntaxNode, parts: SyntaxNode[]): Node | undefined {
    switch (node.name) {
      case "VariableName":
      case "VariableDefinition":
      case "this":
      case "super":
        return this.text(node) === "undefined" ? NONE : named(this.text(node));
      case "Number":
        return /^0o/i.test(this.text(node))
          ? literal(this.text(node))
          : literal(Number(this.text(node).replaceAll("_", "")));
      case "BooleanLiteral":
        return literal(this.text(node) === "true");
      case "null":
        return NONE;
      case "String":
        return literal(this.string(node));
      case "RegExp":
        return this.call(node, named("RegExp"), [
          { value: literal(this.text(node).replace(/^\/|\/\w*$/g, "")) },
        ]);
      case "TemplateString":
        return { type: "template", parts: this.template(node) };
      case "TaggedTemplateExpression": {
        const pieces = this.template(parts.at(-1)!).map((value) => ({ value }));
        const texts: Node = { type: "list", items: pieces.filter((_, index) => index % 2 === 0) };
        return {
          ...this.call(node, this.node(parts[0]), [
            { value: texts },
            ...pieces.filter((_, index) => index % 2),
          ]),
          isTag: true,
        };
      }
      case "ParenthesizedExpression":
        return block(this.statements(inside(node)));
      case "SequenceExpression":
        return block(this.statements(parts));
      case "AwaitExpression":
      case "PrefixCast":
        return this.node(parts.at(-1));
      case "InstantiationExpression":
        return this.node(parts[0]);
      case "YieldExpression":
        return { type: "yield", value: this.node(parts.at(-1)), spreads: parts[1]?.name === "Star" };
      case "ArrayExpression":
        return { type: "list", items: this.items(node) };
      case "ObjectExpression":
        return { type: "record", items: node.getChildren("Property").map((each) => this.property(each)) };
      case "ArrayPattern":
        return {
          type: "list",
          items: splitAt(inside(node), ",").map((run) => this.patterns(run)[0] ?? { value: unknown() }),
        };
      case "ObjectPattern":
        return {
          type: "record",
          items: node.getChildren("PatternProperty").map((each) => this.patternProperty(childrenOf(each))),
        };
      case "CallExpression":
      case "NewExpression":
        return this.call(
          node,
          this.node(parts[node.name === "NewExpression" ? 1 : 0]),
          this.items(node.getChild("ArgList")),
        );
      case "DynamicImport":
        return this.call(node, named("require"), [{ value: this.node(parts[2]) }]);
      case "ImportMeta":
        return named("import.meta");
      case "MemberExpression":
        return parts.at(-1)?.name === "]"
          ? { type: "member", object: this.node(parts[0]), key: this.node(parts.at(-2)), isIndex: true }
          : member(this.node(parts[0]), this.text(parts.at(-1)));
      case "FunctionExpression":
      case "ArrowFunction":
      case "ClassExpression":
        return this.definition(node);
      case "ConditionalExpression":
        return when(this.node(parts[0]), this.node(parts[2]), this.node(parts[4]));
      case "AssignmentExpression": {
        const [target, sign, value] = [
          this.node(parts[0]),
          this.text(parts[1]).slice(0, -1),
          this.node(parts[2]),
        ];
        return assign(target, sign ? operator(SIGNS[sign] ?? sign, target, value) : value);
      }
      case "PostfixExpression":
      case "UnaryExpression": {
        const isAfter = node.name === "PostfixExpression";
        const [sign, operand] = [this.text(parts[isAfter ? 1 : 0]), this.node(parts[isAfter ? 0 : 1])];
        if (sign === "++" || sign === "--") {
          const changed = assign(operand, operator(sign[0]!, operand, literal(1)));
          return isAfter ? operator(sign === "++" ? "-" : "+", changed, literal(1)) : changed;
        }
        if (sign === "delete") return operator(sign, operand.type === "member" ? operand.object : operand);
        return isAfter
          ? operand
          : sign === "-"
            ? operator("-", literal(0), operand)
            : operator(SIGNS[sign] ?? sign, operand);
      }
      case "BinaryExpression": {
        const sign = this.text(parts[1]);
        if (sign === "as" || sign === "satisfies") return this.node(parts[0]);
        return operator(SIGNS[sign] ?? sign, this.node(parts[0]), this.node(parts[2]));
      }
    }
  }

  private string(node: SyntaxNode | null | undefined): string {
    return unescape(this.text(node).slice(1, -1));
  }

  private template(node: SyntaxNode): Node[] {
    return this.pieces(node.from + 1, node.to - 1, node.getChildren("Interpolation"), unescape);
  }

  private items(node: SyntaxNode | null): Item[] {
    return commaSeparated(inside(node)).map((run) =>
      run[0]!.name === "Spread"
        ? { spread: "*", value: this.node(run[1]) }
        : { value: block(this.statements(run)) },
    );
  }

  private key(parts: SyntaxNode[]): Node {
    const at = parts.findIndex(({ name }) =>
      /^(?:\w*Property(?:Definition|Name)|VariableDefinition|String|Number|\[)$/.test(name),
    );
    if (parts[at]?.name === "[") return this.node(parts[at + 1]);
    return literal(parts[at]?.name === "String" ? this.string(parts[at]) : this.text(parts[at]));
  }

  private property(node: SyntaxNode): Item {
    const parts = childrenOf(node);
    if (parts[0]?.name === "Spread") return { spread: "**", value: this.node(parts[1]) };
    const key = this.key(parts);
    if (node.getChild("ParamList")) return { key, value: this.method(node) };
    return { key, value: parts.length > 1 ? this.node(parts.at(-1)) : named(this.text(node)) };
  }

  /** Declarations or parameters, each with what follows its `=`. */
  private patterns(nodes: SyntaxNode[]): Item[] {
    return commaSeparated(withoutTypes(nodes))
      .filter(([first]) => first!.name !== "this")
      .map((run): Item => {
        const [target = [], after] = splitAt(run, "Equals");
        const fallback = after && (after.length === 1 ? this.node(after[0]) : block(this.statements(after)));
        return {
          value: this.node(target.at(-1)),
          spread: run[0]!.name === "Spread" ? "*" : undefined,
          fallback,
        };
      });
  }

  private patternProperty(parts: SyntaxNode[]): Item {
    const [item = { value: unknown() }] = this.patterns(parts);
    return item.spread ? { ...item, spread: "**" } : { ...item, key: this.key(parts) };
  }

  private method(node: SyntaxNode): Node {
    const value = this.definition(node);
    return node.getChild("get") ? operator("getter", value) : value;
  }

  private definition(node: SyntaxNode): Node {
    if (node.name.startsWith("Class")) return this.class(node);
    const declared = inside(node.getChild("ParamList"));
    // TypeScript keeps a constructor's `private` parameters as fields.
    const fields = commaSeparated(declared)
      .filter(([first]) => /^(?:Privacy|readonly)$/.test(first!.name))
      .flatMap((run) => this.patterns(run).flatMap(({ value }) => namesIn(value)))
      .map((name) => assign(member(named("this"), name), named(name)));
    const last = childrenOf(node).at(-1);
    const body = (): Node =>
      last?.name === "Block"
        ? block([...fields, this.node(last)])
        : { type: "leave", how: "return", value: this.node(last) };
    return this.function(this.patterns(declared), body, node.name === "ArrowFunction");
  }

  private class(node: SyntaxNode): Node {
    const members = inside(node.getChild("ClassBody")).map((each) => {
      const key = this.key(childrenOf(each));
      if (key.type !== "literal" || each.name === "StaticBlock") return this.node(each.lastChild);
      const given = each.getChild("Equals")?.nextSibling;
      const value = each.name === "MethodDeclaration" ? this.method(each) : this.node(given);
      // An arrow function in a field has the instance for `this`, as a method does.
      return assign(
        named(String(key.value)),
        value.type === "function" ? { ...value, isArrow: false } : value,
        "function",
      );
    });
    const base = node.getChild("extends")?.nextSibling;
    return { type: "class", bases: base ? [this.node(base)] : [], body: block(members) };
  }

  private for(head: SyntaxNode | undefined, body: Node): Node[] {
    const parts = inside(head);
    if (head?.name !== "ForSpec") {
      const over = this.node(parts.at(-1));
      return [
        {
          type: "for",
          target: this.node(parts.at(-3)),
          over: head?.name === "ForInSpec" ? operator("keys", over) : over,
          body,
        },
      ];
    }
    const declared = parts[0]?.name === "VariableDeclaration" ? [parts.shift()!] : undefined;
    const clauses = splitAt(parts, ";");
    const [start = [], test = [], next = []] = declared ? [declared, ...clauses] : clauses;
    return [
      ...this.statements(start),
      { type: "while", test: this.node(test[0]), body, next: this.node(next[0]) },
    ];
  }

  /** A loop of one turn, for `break` to leave. Each case runs on into the next unless it ends by leaving. */
  private switch(subject: Node, parts: SyntaxNode[]): Node {
    const held = named("<subject>");
    const labels = parts.filter(({ name }) => name === "CaseLabel" || name === "DefaultLabel");
    const bodies = splitAt(parts, "CaseLabel", "DefaultLabel")
      .slice(1)
      .map((run) => block(this.statements(run)));
    for (let index = bodies.length - 2; index >= 0; index--)
      bodies[index] = block([bodies[index]!, bodies[index + 1]!]);
    const cases = labels.reduceRight<Node>(
      (otherwise, label, index) =>
        label.name === "CaseLabel"
          ? when(operator("==", held, this.node(childrenOf(label)[1])), bodies[index]!, otherwise)
          : otherwise,
      bodies[labels.findIndex(({ name }) => name === "DefaultLabel")] ?? NONE,
    );
    return { type: "for", target: held, over: { type: "list", items: [{ value: subject }] }, body: cases };
  }

  /** `{ a, b as c }`, as pairs of the first name and the last. */
  private group(node: SyntaxNode | null): [from: string, to: string][] {
    return commaSeparated(inside(node))
      .filter((run) => run.length === 1 || run[0]!.name !== "type")
      .map((run) => [this.text(run[0]), this.text(run.at(-1))]);
  }

  private import(node: SyntaxNode): Node {
    const imported: Node = { type: "import", module: this.string(node.getChild("String")) };
    const bind = (name: string, value: Node): Node => ({
      ...assign(named(name), value, "function"),
      imports: true,
    });
    const bound = [
      ...node
        .getChildren("VariableDefinition")
        .map((each) =>
          bind(this.text(each), each.prevSibling?.name === "as" ? imported : member(imported, "default")),
        ),
      ...this.group(node.getChild("ImportGroup")).map(([from, to]) => bind(to, member(imported, from))),
    ];
    return bound.length > 0 ? block(bound) : imported;
  }

  private export(node: SyntaxNode, parts: SyntaxNode[]): Node {
    const give = (name: string, value: Node): Node => assign(member(EXPORTS, name), value);
    const source: Node | undefined = node.getChild("from")
      ? { type: "import", module: this.string(parts.at(-1)) }
      : undefined;
    const last = this.node(parts.at(-1));
    if (parts[1]?.name === "default") return give("default", last);
    if (parts[1]?.name === "Equals") return assign(EXPORTS, last);
    if (source && parts[1]?.name === "Star") {
      if (parts[2]?.name === "as") return give(this.text(parts[3]), source);
      return this.call(node, member(named("Object"), "assign"), [{ value: EXPORTS }, { value: source }]);
    }
    if (parts[1]?.name === "ExportGroup")
      return block(
        this.group(parts[1]).map(([from, to]) => give(to, source ? member(source, from) : named(from))),
      );
    const names = (last.type === "block" ? last.body : [last]).flatMap((each) =>
      each.type === "assign" ? namesIn(each.target) : [],
    );
    return block([last, ...names.map((name) => give(name, named(name)))]);
  }
}
