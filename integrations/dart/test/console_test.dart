// Against a real console and the example CRM. test/dart.test.ts starts both, and plays the agent on cue.
import 'dart:async';
import 'dart:io';

import 'package:countersign/countersign.dart';

import 'check.dart';

Future<void> main(List<String> arguments) async {
  final [address, code] = arguments;
  final url = Uri.parse(address);
  Future<Pairing> pair() =>
      Countersign.pair(url, code: code.toLowerCase(), deviceName: 'Büro 📱');
  final client = Countersign(url, (await pair()).token);
  final lists = StreamIterator(client.watchApprovals());

  Future<List<Approval>> listOf(int length) async {
    while (await lists.moveNext()) {
      if (lists.current.length == length) return lists.current;
    }
    throw StateError('The stream ended.');
  }

  Future<Approval> heldCut(int price) async {
    await listOf(0);
    stdout.writeln('cut to $price');
    return (await listOf(1)).single;
  }

  await test(
      'a code works once', () => failure<UnauthenticatedException>(pair));

  await test('approves a price cut, and undoes it', () async {
    final cut = await heldCut(430000);
    same(cut.headline,
        'Change the price of L-204 from 450,000 to 430,000, down 4.4%');
    same([cut.undoLabel, cut.needsSecondStep], ['Can be undone', false]);
    same(client.timeLeft(cut)! > Duration.zero, true);
    same((await client.approvals()).single.fingerprint, cut.fingerprint);

    same((await client.approve(cut)).decidedBy, 'broker');
    same(await failure<ConflictException>(() => client.reject(cut)),
        'broker already approved this.');
    final done = await client.outcome(cut.id);
    same([done.state, client.undoTimeLeft(done)!.inMinutes >= 14],
        [ActionState.settled, true]);

    final undo = await client.undo(cut.id);
    same([undo.status, (await client.action(cut.id)).state],
        [UndoStatus.done, ActionState.undone]);
    await failure<ConflictException>(() => client.undo(cut.id));

    same((await client.changes(cut.id)).single.needsTick, false);
    same((await client.redo(undo.id)).status, UndoStatus.done);
    same((await client.undo(cut.id, tickAll: true)).status, UndoStatus.done);
  });

  await test('rejects with a reason, and only with the right nonce', () async {
    final cut = await heldCut(1000);
    final wrong = Approval.fromJson({
      'id': cut.id,
      'nonce': 'wrong',
      'score': 0,
      for (final field in [
        'kind',
        'state',
        'headline',
        'display',
        'tool',
        'agent',
        'fingerprint'
      ])
        field: '',
    });
    await failure<ForbiddenException>(() => client.approve(wrong));
    await client.reject(cut, reason: 'Far too low – ask me');
    final rejected = await client.outcome(cut.id);
    same([rejected.state, rejected.reason],
        [ActionState.rejected, 'Far too low – ask me']);
  });

  await test('unpairing ends the stream and the token', () async {
    await client.unpair();
    await failure<UnauthenticatedException>(() => listOf(99));
    await failure<UnauthenticatedException>(client.approvals);
  });
  client.close();
}
