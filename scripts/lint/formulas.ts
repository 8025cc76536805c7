// An ESLint rule that reads each formula against the type of its scope, so that every branch is checked, traced or not.
import { AST_NODE_TYPES, ESLintUtils, type TSESTree } from '@typescript-eslint/utils'
import type jsep from 'jsep'
import type ts from 'typescript'
import { parse, type Syntax } from '#shared/array/formula-syntax'
import { FUNCTIONS } from '#shared/array/formula-words'
import { messageOf } from '#shared/errors'

/** Each name's type. An earlier equation has none here, and is an array. */
type Names = Map<string, ts.Type | undefined>

/** Reads one formula, and gives the names that it used and its faults. */
function check(text: string, names: Names, checker: ts.TypeChecker): { used: Set<string>; faults: string[] } {
  const used = new Set<string>()
  const faults: string[] = []
  const fault = (message: string): undefined => void faults.push(message)

  function memberType({ object, property, computed }: jsep.MemberExpression): ts.Type | undefined {
    const owner = typeOf(object)
    if (computed) return (typeOf(property), owner?.getNumberIndexType())
    const key = String(property.name)
    if (!owner || owner.getSymbol()?.name === 'Tensor')
      return key === 'T' ? undefined : fault(`an array has no "${key}"`)
    const member = checker.getPropertyOfType(checker.getApparentType(owner), key)
    return member
      ? checker.getTypeOfSymbol(member).getNonNullableType()
      : fault(`there is no member "${key}"`)
  }

  function checkCall({ callee, arguments: operands }: jsep.CallExpression): void {
    const name = String(callee.name)
    const isOwn = (names.get(name)?.getCallSignatures().length ?? 0) > 0
    const arity = name === 'has' ? 1 : Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name][0] : undefined
    if (!isOwn && arity === undefined) fault(`"${name}" is not a function`)
    else if (!isOwn && arity !== operands.length)
      fault(`${name} takes ${arity}, not ${operands.length} arguments`)
    operands.forEach(typeOf)
  }

  function typeOf(expression: jsep.Expression): ts.Type | undefined {
    const syntax = expression as Syntax
    if (syntax.type === 'MemberExpression') return memberType(syntax)
    if (syntax.type === 'Identifier') {
      used.add(syntax.name)
      if (!names.has(syntax.name) && syntax.name !== 'pi') fault(`"${syntax.name}" is not defined`)
      return names.get(syntax.name)
    }
    if (syntax.type === 'CallExpression') checkCall(syntax)
    else if (syntax.type === 'UnaryExpression') typeOf(syntax.argument)
    else if (syntax.type === 'BinaryExpression') [syntax.left, syntax.right].forEach(typeOf)
    else if (syntax.type === 'ConditionalExpression')
      [syntax.test, syntax.consequent, syntax.alternate].forEach(typeOf)
    else if (syntax.type !== 'Literal') fault('this is not one expression')
    return undefined
  }

  try {
    typeOf(parse(text))
  } catch (error) {
    fault(messageOf(error))
  }
  return { used, faults }
}

/** Every text that a value of this type can be. */
function textsOf(type: ts.Type): string[] | undefined {
  const members = type.isUnion() ? type.types : [type]
  return members.every((member) => member.isStringLiteral()) ? members.map(({ value }) => value) : undefined
}

export default ESLintUtils.RuleCreator.withoutDocs({
  meta: {
    type: 'problem',
    schema: [],
    messages: {
      fault: 'In "{{text}}": {{fault}}.',
      spliced:
        'A formula must be a literal, or come from a table marked `as const`. To leave a term out, use has(x).',
      shadow: '"{{name}}" hides the name in the scope without reading it. Give it another name.',
    },
  },
  defaultOptions: [],
  create(context) {
    const services = ESLintUtils.getParserServices(context)
    const checker = services.program.getTypeChecker()
    const membersOf = (node: TSESTree.Node): [string, ts.Type][] =>
      checker
        .getPropertiesOfType(checker.getApparentType(services.getTypeAtLocation(node)))
        .map((member) => [member.name, checker.getTypeOfSymbol(member).getNonNullableType()])

    /** Gives the names that it used. */
    function checkFormula(node: TSESTree.Node, type: ts.Type, names: Names): Set<string> | undefined {
      const texts = textsOf(type)
      if (!texts) return void context.report({ node, messageId: 'spliced' })
      return new Set(
        texts.flatMap((text) => {
          const { used, faults } = check(text, names, checker)
          for (const fault of faults) context.report({ node, messageId: 'fault', data: { text, fault } })
          return [...used]
        }),
      )
    }

    /** Written in place, each is reported at its own line, and its text is not widened to a string. */
    function linesOf(node: TSESTree.Node): [string, ts.Type, TSESTree.Node][] {
      if (node.type !== AST_NODE_TYPES.ObjectExpression)
        return membersOf(node).map((member) => [...member, node])
      return node.properties.flatMap((line): [string, ts.Type, TSESTree.Node][] =>
        line.type === AST_NODE_TYPES.Property
          ? [[context.sourceCode.getText(line.key), services.getTypeAtLocation(line.value), line]]
          : linesOf(line.argument),
      )
    }

    return {
      'CallExpression[callee.name=/^(formula|valueOfFormula)$/]'({
        arguments: [text, scope],
      }: TSESTree.CallExpression) {
        checkFormula(text, services.getTypeAtLocation(text), new Map(membersOf(scope)))
      },
      'CallExpression[callee.name="equations"]'({ arguments: [scope, lines] }: TSESTree.CallExpression) {
        const names: Names = new Map(membersOf(scope))
        for (const [name, type, node] of linesOf(lines)) {
          const used = checkFormula(node, type, names)
          if (used && names.has(name) && !used.has(name))
            context.report({ node, messageId: 'shadow', data: { name } })
          names.set(name, undefined)
        }
      },
    }
  },
})
