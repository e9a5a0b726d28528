document.body.append('gpulap');
