import type { SyntaxNode } from "@lezer/common";
import { childrenOf, commaSeparated, inside, splitAt, Translator, unescape } from "./translator";
import {
  assign,
  block,
  type Item,
  literal,
  member,
  named,
  type Node,
  NONE,
  operator,
  unknown,
  when,
} from "./tree";

const isLogic = (node: SyntaxNode): boolean => ["and", "or", "not"].includes(node.name);
const declare = (name: string, value: Node): Node => assign(named(name), value, "function");

/** Lezer's tree of Python, in our own terms. */
export class PythonTranslator extends Translator {
  node(node: SyntaxNode | null | undefined): Node {
    if (!node) return unknown();
    const parts = childrenOf(node);
    return (
      (node.type.is("Statement") ? this.statement(node, parts) : this.expression(node, parts)) ??
      unknown(...this.statements(parts))
    );
  }

  private statement(node: SyntaxNode, parts: SyntaxNode[]): Node | undefined {
    const rest = parts.slice(parts[0]?.name === "async" ? 2 : 1);
    switch (node.name) {
      case "AssignStatement": {
        const sides = splitAt(
          parts.filter(({ name }) => name !== "TypeDef"),
          "AssignOp",
        ).map((side) => this.tuple(side));
        const value = sides.length > 1 ? sides.pop()! : unknown();
        return sides.reduceRight((result, target) => assign(target, result, "function"), value);
      }
      case "UpdateStatement": {
        const target = this.node(parts[0]);
        return assign(
          target,
          operator(this.text(parts[1]).slice(0, -1), target, this.tuple(parts.slice(2))),
          "function",
        );
      }
      case "DeleteStatement":
        return block(
          commaSeparated(rest).map(([each]) => operator("delete", this.node(each!.firstChild ?? each))),
        );
      case "ReturnStatement":
        return { type: "leave", how: "return", value: rest.length > 0 ? this.tuple(rest) : NONE };
      case "RaiseStatement":
        return { type: "leave", how: "throw", value: this.node(rest[0]) };
      case "BreakStatement":
      case "ContinueStatement":
        return { type: "leave", how: node.name === "BreakStatement" ? "break" : "continue", value: NONE };
      case "YieldStatement":
        return this.yield(rest);
      case "PrintStatement":
        return this.call(node, named("print"), [{ value: this.node(rest[0]) }]);
      case "ScopeStatement":
        return { type: "global", names: rest.map((each) => this.text(each)) };
      case "ImportStatement":
        return this.import(parts);
      case "IfStatement":
        return splitAt(rest, "elif", "else").reduceRight<Node>(
          (otherwise, [test, ...body]) =>
            test?.name === "Body"
              ? this.node(test)
              : when(this.node(test), block(this.statements(body)), otherwise),
          NONE,
        );
      case "WhileStatement":
      case "ForStatement": {
        const [head = [], otherwise = []] = splitAt(rest, "else");
        const body = head.at(-1)?.name === "Body" ? this.node(head.pop()) : NONE;
        const [target = [], over] = splitAt(head, "in");
        const loop: Node = over
          ? { type: "for", target: this.tuple(target), over: this.tuple(over), body }
          : { type: "while", test: this.tuple(target), body };
        return otherwise[0] ? block([loop, when(unknown(), this.node(otherwise[0]))]) : loop;
      }
      case "TryStatement": {
        const bodies = (...keywords: string[]): Node[] => {
          let keyword = "";
          return this.statements(
            parts.filter(({ name }) => {
              if (/^(?:try|except|else|finally)$/.test(name)) keyword = name;
              return name === "Body" && keywords.includes(keyword);
            }),
          );
        };
        return {
          type: "try",
          body: block(bodies("try", "else")),
          handlers: bodies("except"),
          cleanup: block(bodies("finally")),
        };
      }
      case "WithStatement": {
        const entered = commaSeparated(rest.filter(({ name }) => !/^(?:[()]|Body)$/.test(name))).map(
          ([subject, , target]) => {
            const value = operator("enter", this.node(subject));
            return target ? assign(this.node(target), value, "function") : value;
          },
        );
        // What is entered may swallow an error, as `suppress` does.
        return {
          type: "try",
          body: block([...entered, this.node(node.getChild("Body"))]),
          handlers: [],
          cleanup: NONE,
        };
      }
      case "MatchStatement":
        return this.match(this.node(rest[0]), node.getChild("MatchBody")?.getChildren("MatchClause") ?? []);
      case "FunctionDefinition":
      case "ClassDefinition":
        return declare(this.name(node.getChild("VariableName")), this.definition(node));
      case "DecoratedStatement": {
        const defined = parts.at(-1)!;
        const value = node
          .getChildren("Decorator")
          .reduceRight((result, each) => this.decorated(each, result), this.definition(defined));
        return declare(this.name(defined.getChild("VariableName")), value);
      }
    }
  }

  private expression(node: SyntaxNode, parts: SyntaxNode[]): Node | undefined {
    switch (node.name) {
      case "Script":
      case "Body":
        return block(this.statements(parts));
      case "VariableName":
        return named(this.name(node));
      case "Number":
        return /^0o/i.test(this.text(node))
          ? literal(this.text(node))
          : literal(Number(this.text(node).replaceAll("_", "")));
      case "Boolean":
        return literal(this.text(node) === "True");
      case "None":
        return NONE;
      case "String":
      case "FormatString":
        return this.string(node);
      case "ContinuedString":
        return { type: "template", parts: this.statements(parts) };
      case "ParenthesizedExpression":
        return this.tuple(inside(node));
      case "AwaitExpression":
        return this.node(parts[1]);
      case "YieldExpression":
        return this.yield(parts.slice(1));
      case "NamedExpression":
        return assign(this.node(parts[0]), this.node(parts[2]), "function");
      case "TupleExpression":
      case "ArrayExpression":
      case "SetExpression":
        return { type: "list", items: this.items(inside(node)) };
      case "DictionaryExpression":
        return { type: "record", items: this.items(inside(node)) };
      case "ComprehensionExpression":
      case "ArrayComprehensionExpression":
      case "SetComprehensionExpression":
        return this.comprehension(inside(node));
      case "DictionaryComprehensionExpression":
        return this.call(node, named("dict"), [{ value: this.comprehension(inside(node)) }]);
      case "CallExpression":
        return this.call(node, this.node(parts[0]), this.items(inside(node.getChild("ArgList"))));
      case "MemberExpression":
        return this.member(this.node(parts[0]), parts.slice(1));
      case "ConditionalExpression":
        return when(this.node(parts[2]), this.node(parts[0]), this.node(parts[4]));
      case "LambdaExpression":
        return this.function(this.parameters(childrenOf(parts[1])), () => ({
          type: "leave",
          how: "return",
          value: this.node(parts[3]),
        }));
      case "UnaryExpression":
        if (parts[0]?.name === "not") return this.logic(node);
        return this.text(parts[0]) === "-"
          ? operator("-", literal(0), this.node(parts[1]))
          : this.node(parts[1]);
      case "BinaryExpression": {
        const sign = parts
          .slice(1, -1)
          .map((each) => this.text(each))
          .join(" ");
        if (sign === "and" || sign === "or") return this.logic(node);
        const isChain = parts[1]?.name === "CompareOp" && parts[0]!.getChild("CompareOp");
        return isChain ? undefined : operator(sign, this.node(parts[0]), this.node(parts.at(-1)));
      }
    }
  }

  private name(node: SyntaxNode | null | undefined): string {
    return this.text(node).normalize("NFKC");
  }

  private string(node: SyntaxNode): Node {
    const written = this.text(node);
    const [opening = "", prefix = "", quote = ""] = /^(\w*)("""|'''|.)/.exec(written) ?? [];
    const decode = (text: string): string => {
      const plain = node.name === "FormatString" ? text.replace(/([{}])\1/g, "$1") : text;
      return /r/i.test(prefix) ? plain : unescape(plain);
    };
    const end = node.to - (written.endsWith(quote) ? quote.length : 0);
    const parts = this.pieces(node.from + opening.length, end, node.getChildren("FormatReplacement"), decode);
    return parts.length === 1 ? parts[0]! : { type: "template", parts };
  }

  private member(object: Node, after: SyntaxNode[]): Node {
    if (after[0]?.name === ".") return member(object, this.name(after[1]));
    const within = after[0]?.name === "Subscript" ? inside(after[0]) : after.slice(1, -1);
    if (within[0]?.name !== "Slice")
      return { type: "member", object, key: this.tuple(within), isIndex: true };
    const bounds = splitAt(childrenOf(within[0]), ":").map(([bound]) => (bound ? this.node(bound) : NONE));
    return operator("slice", object, ...bounds);
  }

  /** Lezer lets `not` take all that follows it, so these are grouped afresh. */
  private logic(node: SyntaxNode): Node {
    const flat: SyntaxNode[] = [];
    const flatten = (each: SyntaxNode): void => {
      const parts = /^(?:Binary|Unary)/.test(each.name) ? childrenOf(each) : [];
      if (parts[0]?.name === "not" || (parts.length === 3 && isLogic(parts[1]!))) parts.forEach(flatten);
      else flat.push(each);
    };
    flatten(node);
    const negated = ([first, ...rest]: SyntaxNode[]): Node =>
      first?.name === "not" ? operator("not", negated(rest)) : this.node(first);
    const chain = (sign: string, operands: Node[]): Node =>
      operands.reduce((left, right) => operator(sign, left, right));
    return chain(
      "or",
      splitAt(flat, "or").map((run) => chain("and", splitAt(run, "and").map(negated))),
    );
  }

  /** One expression, or several with commas between. */
  private tuple(nodes: SyntaxNode[]): Node {
    if (nodes.some(({ name }) => name === ",")) return { type: "list", items: this.items(nodes) };
    return nodes.length === 1 ? this.node(nodes[0]) : unknown(...this.statements(nodes));
  }

  private items(nodes: SyntaxNode[]): Item[] {
    if (nodes.some(({ name }) => name === "for")) return [{ value: this.comprehension(nodes) }];
    return commaSeparated(nodes).map((run): Item => {
      const [first, second] = [run[0]!, run[1]];
      const sign = this.text(second && first.to - first.from <= 2 ? first : undefined);
      if (sign === "*" || sign === "**") return { spread: sign, value: this.node(second) };
      if (second?.name === ":") return { key: this.node(first), value: this.node(run[2]) };
      if (second?.name === "AssignOp") return { key: literal(this.name(first)), value: this.node(run[2]) };
      return { value: this.tuple(run) };
    });
  }

  private parameters(nodes: SyntaxNode[]): Item[] {
    return commaSeparated(nodes).flatMap((run): Item[] => {
      const name = run.find((each) => each.name === "VariableName");
      const sign = this.text(run[0]);
      const fallback = run.at(-2)?.name === "AssignOp" ? this.node(run.at(-1)) : undefined;
      return name
        ? [{ value: this.node(name), spread: sign === "*" || sign === "**" ? sign : undefined, fallback }]
        : [];
    });
  }

  /** A generator that is called on the spot. */
  private comprehension(nodes: SyntaxNode[]): Node {
    const [element = [], ...clauses] = splitAt(
      nodes.filter(({ name }) => name !== "async"),
      "for",
    );
    const pair = splitAt(element, ":").map((side) => ({ value: this.tuple(side) }));
    const value: Node = pair.length > 1 ? { type: "list", items: pair } : pair[0]!.value;
    const body = clauses.reduceRight<Node>(
      (inner, clause) => {
        const [head = [], ...tests] = splitAt(clause, "if");
        const [target = [], over = []] = splitAt(head, "in");
        const filtered = tests.reduceRight((then, test) => when(this.tuple(test), then), inner);
        return { type: "for", target: this.tuple(target), over: this.tuple(over), body: filtered };
      },
      { type: "yield", value, spreads: false },
    );
    const startsEmpty: Node = { type: "yield", value: { type: "list", items: [] }, spreads: true };
    return this.call(
      nodes[0]!,
      this.function([], () => block([startsEmpty, body])),
      [],
    );
  }

  private yield(rest: SyntaxNode[]): Node {
    const spreads = rest[0]?.name === "from";
    return { type: "yield", value: this.tuple(rest.slice(Number(spreads))), spreads };
  }

  private definition(node: SyntaxNode): Node {
    const body = (): Node => this.node(node.getChild("Body"));
    if (node.name !== "ClassDefinition")
      return {
        ...this.function(this.parameters(inside(node.getChild("ParamList"))), body),
        name: this.name(node.getChild("VariableName")),
      };
    const bases = this.items(inside(node.getChild("ArgList"))).filter(({ key }) => !key);
    return { type: "class", bases: bases.map(({ value }) => value), body: body() };
  }

  private decorated(decorator: SyntaxNode, value: Node): Node {
    const [first = "", ...rest] = decorator.getChildren("VariableName").map((each) => this.name(each));
    const path = rest.reduce(member, named(first));
    const args = decorator.getChild("ArgList");
    const callee = args ? this.call(decorator, path, this.items(inside(args))) : path;
    return { ...this.call(decorator, callee, [{ value }]), decorates: true };
  }

  private import(parts: SyntaxNode[]): Node {
    const spelled = (nodes: SyntaxNode[]): string => nodes.map((each) => this.name(each)).join("");
    const [before = [], after = []] = splitAt(
      parts.filter(({ name }) => name !== "(" && name !== ")"),
      "import",
    );
    const from = spelled(before.slice(1));
    const bind = (name: string, value: Node): Node => ({
      ...assign(named(name), value, "function"),
      imports: true,
    });
    return block(
      commaSeparated(after).map((entry) => {
        const [name = "", alias] = splitAt(entry, "as").map(spelled);
        if (name === "*") return { type: "import", module: from, takes: "all" };
        if (from) return bind(alias ?? name, member({ type: "import", module: from, takes: "some" }, name));
        const [whole, top]: [Node, string] = [{ type: "import", module: name }, name.split(".")[0]!];
        return alias || top === name
          ? bind(alias ?? name, whole)
          : bind(top, block([whole, { type: "import", module: top }]));
      }),
    );
  }

  private match(subject: Node, clauses: SyntaxNode[]): Node {
    const held = named("<subject>");
    const fits = (pattern: SyntaxNode, value: Node): Node => {
      if (pattern.name === "LiteralPattern") return operator("==", value, this.node(pattern.firstChild));
      if (pattern.name === "CapturePattern")
        return block([declare(this.name(pattern), value), literal(true)]);
      const inner = pattern.getChildren("Pattern");
      if (pattern.name === "OrPattern")
        return inner.map((each) => fits(each, value)).reduce((a, b) => operator("or", a, b));
      if (pattern.name !== "SequencePattern") return unknown();
      const at = (index: number): Node => ({
        type: "member",
        object: value,
        key: literal(index),
        isIndex: true,
      });
      const known = inner.some(({ name }) => name === "StarPattern") ? inner.slice(0, 1) : inner;
      return known.reduce((all, each, index) => operator("and", all, fits(each, at(index))), unknown());
    };
    const cases = clauses.reduceRight<Node>((otherwise, clause) => {
      const [pattern, another] = clause.getChildren("Pattern");
      const test = pattern && !another ? fits(pattern, held) : unknown();
      const guard = clause.getChild("Guard")?.lastChild;
      return when(
        guard ? operator("and", test, this.node(guard)) : test,
        this.node(clause.getChild("Body")),
        otherwise,
      );
    }, NONE);
    return block([assign(held, subject, "function"), cases]);
  }
}
