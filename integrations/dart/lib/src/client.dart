import 'dart:math';

import 'action.dart';
import 'errors.dart';
import 'events.dart';
import 'json.dart';
import 'transport.dart';
import 'undo.dart';

/// Keep [token] in the platform's secure storage: it decides in [owner]'s name.
typedef Pairing = ({String id, String token, String owner});

typedef _Page = ({List<Approval> items, String? next});

_Page _readPage(Json json) => (
      items: json.list('items', Approval.fromJson),
      next: json.maybeText('next')
    );

const _timeout = Duration(seconds: 15);
const _pollPause = Duration(milliseconds: 500);
const _longPollSeconds = 25;

/// A paired device's connection to a console. Requests fail with a [CountersignException].
final class Countersign {
  /// Throws an [ArgumentError] for plain HTTP to another machine, unless [allowPlainHttp].
  Countersign(Uri url, String token,
      {Duration timeout = _timeout, bool allowPlainHttp = false})
      : _transport = Transport(url, token,
            timeout: timeout, allowPlainHttp: allowPlainHttp);

  final Transport _transport;

  /// Trades a code from the console's Settings for a token.
  static Future<Pairing> pair(Uri url,
          {required String code,
          required String deviceName,
          Duration timeout = _timeout,
          bool allowPlainHttp = false}) =>
      Transport(url, null, timeout: timeout, allowPlainHttp: allowPlainHttp)
          .call(
        'POST',
        ['devices'],
        (json) => (
          id: json.text('id'),
          token: json.text('token'),
          owner: json.text('owner')
        ),
        body: {'code': code, 'name': deviceName},
      );

  /// Ends this device's token for good.
  Future<void> unpair() =>
      _transport.call('DELETE', ['devices', 'self'], (_) {});

  /// All that waits for this device's owner, oldest first.
  Future<List<Approval>> approvals() async =>
      _withLaterPages(await _page(null));

  Future<_Page> _page(String? cursor) =>
      _transport.call('GET', ['approvals'], _readPage,
          query: cursor == null ? null : {'cursor': cursor});

  Future<List<Approval>> _withLaterPages(_Page first) async {
    final all = [...first.items];
    for (var page = first; page.next != null;) {
      page = await _page(page.next);
      all.addAll(page.items);
    }
    return all;
  }

  /// The whole list, at once and after each change.
  ///
  /// It reconnects after a fault, or after [silence] with no keep-alive, and tells [onOffline] each time. The next
  /// list means that it is back. A refusal, such as after unpairing, is an error that ends the stream.
  Stream<List<Approval>> watchApprovals({
    void Function(UnreachableException)? onOffline,
    Duration silence = const Duration(seconds: 40),
  }) {
    _Page? first;
    return follow(_transport, ['approvals', 'stream'],
        silence: silence, onOffline: onOffline, (event) async {
      if (event.name != 'approvals' && event.name != 'ping') return null;
      if (decode(event.data, (json) => json.time('now')) case final now?)
        _transport.clock.set(now);
      if (event.name == 'approvals') {
        return _withLaterPages(first = decode<_Page>(event.data, _readPage));
      }
      // The console watches only the first page, so a longer list is read again at each keep-alive.
      return first?.next == null ? null : _withLaterPages(first!);
    });
  }

  /// Ask again first if [Approval.needsSecondStep].
  Future<AgentAction> approve(Approval approval, {String? note}) =>
      _decide(approval, 'approve', note);

  /// The agent is told the [reason].
  Future<AgentAction> reject(Approval approval, {String? reason}) =>
      _decide(approval, 'reject', reason);

  Future<AgentAction> _decide(
          Approval approval, String decision, String? reason) =>
      _transport.call('POST', ['approvals', approval.id], AgentAction.fromJson,
          body: {
            'decision': decision,
            'nonce': approval.nonce,
            'reason': reason
          });

  Future<AgentAction> action(String id) => _readAction(id, 0);

  Future<AgentAction> _readAction(String id, int waitSeconds) =>
      _transport.call('GET', ['actions', id], AgentAction.fromJson,
          query: {'wait': '$waitSeconds'},
          wait: Duration(seconds: waitSeconds));

  /// Waits until the action has ended. After [patience] it gives the action as it is, still under way.
  Future<AgentAction> outcome(String id,
          {Duration patience = const Duration(minutes: 1)}) =>
      _poll(
          patience,
          (left) => _readAction(id, min(left.inSeconds, _longPollSeconds)),
          (action) => action.isUnderWay);

  /// What an action changed, once it has been read back.
  Future<List<Difference>> changes(String actionId) => _transport.call(
      'GET',
      ['actions', actionId, 'changes'],
      (json) =>
          json.object('differences')?.list('items', Difference.fromJson) ??
          const []);

  /// Starts an undo, and waits for it as [undoResult] does. Of the [changes] that need a tick, it takes back those
  /// named in [ticked], or with [tickAll] every one.
  Future<UndoResult> undo(String actionId,
          {String? reason,
          List<String>? ticked,
          bool tickAll = false,
          Duration patience = const Duration(seconds: 30)}) =>
      _attempt(['actions', actionId, 'undo'],
          {'reason': reason, 'ticked': tickAll ? 'all' : ticked}, patience);

  /// Takes an undo back. That is an attempt like any other.
  Future<UndoResult> redo(String undoId,
          {String? reason, Duration patience = const Duration(seconds: 30)}) =>
      _attempt(['undos', undoId, 'undo'], {'reason': reason}, patience);

  Future<UndoResult> _attempt(
      List<String> path, Map<String, Object?> body, Duration patience) async {
    final id = await _transport
        .call('POST', path, (json) => json.text('undoId'), body: body);
    return undoResult(id, patience: patience);
  }

  /// Waits until an undo has ended. After [patience] it gives the undo as it is, still under way.
  Future<UndoResult> undoResult(String undoId,
          {Duration patience = Duration.zero}) =>
      _poll(
          patience,
          (_) => _transport.call('GET', ['undos', undoId], UndoResult.fromJson),
          (undo) => undo.isUnderWay);

  Future<T> _poll<T>(Duration patience, Future<T> Function(Duration left) read,
      bool Function(T) isUnderWay) async {
    final waited = Stopwatch()..start();
    for (;; await Future<void>.delayed(_pollPause)) {
      try {
        final left = patience - waited.elapsed;
        final value = await read(left.isNegative ? Duration.zero : left);
        if (!isUnderWay(value) || waited.elapsed >= patience) return value;
      } on UnreachableException {
        if (waited.elapsed >= patience || _transport.isClosed) rethrow;
      }
    }
  }

  /// Until the hold expires, by the console's clock. Null if it has no deadline.
  Duration? timeLeft(AgentAction action) => _until(action.expiresAt);

  /// Until the undo window closes, by the console's clock. Null if it has none.
  Duration? undoTimeLeft(AgentAction action) => _until(action.undoUntil);

  Duration? _until(DateTime? time) =>
      time == null ? null : _transport.clock.until(time);

  /// Abandons every request and stream. The token stays valid.
  void close() => _transport.close();
}
