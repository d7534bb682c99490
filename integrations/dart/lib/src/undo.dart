import 'json.dart';

enum UndoExtent {
  full('Can be undone'),
  partial('Can be partly undone'),
  none('Cannot be undone');

  const UndoExtent(this.label);

  /// What to show before a person decides.
  final String label;
}

enum UndoStatus {
  running,

  /// Sent with no answer. The console keeps reading it back.
  unknown,
  done,

  /// Someone has changed it since, so nothing was put back.
  conflict,
  failed,

  /// From a later console.
  unrecognised,
}

/// A file or a record's field. Null stands for absence.
final class Difference {
  Difference.fromJson(Json json)
      : name = json.text('name'),
        before = json.object('before')?.text('summary'),
        after = json.object('after')?.text('summary'),
        now = json.object('now')?.text('summary'),
        isConflict = json.containsKey('now'),
        needsTick = json['needsTick'] == true;

  final String name;
  final String? before;
  final String? after;

  /// Has a meaning only if [isConflict].
  final String? now;
  final bool isConflict;

  /// It may be someone else's change, so an undo leaves it unless it is ticked.
  final bool needsTick;
}

/// One attempt to undo an action.
final class UndoResult {
  UndoResult.fromJson(Json json)
      : id = json.text('id'),
        status =
            json.choice('status', UndoStatus.values, UndoStatus.unrecognised),
        reason = json.maybeText('reason'),
        differences =
            json.object('differences')?.list('items', Difference.fromJson) ??
                const [];

  final String id;
  final UndoStatus status;
  final String? reason;
  final List<Difference> differences;

  bool get isUnderWay =>
      status == UndoStatus.running || status == UndoStatus.unknown;
}
